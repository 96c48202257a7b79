#include "app/dcerpc/keywords.h"

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"
#include "protocol/comparison.h"

namespace hornbill::dcerpc {
namespace {

Uuid parse_uuid(std::string_view text) {
    std::string digits{text};
    std::erase(digits, '-');
    const std::optional<std::string> bytes = decode_hex(digits);
    Uuid uuid{};
    if (!bytes || bytes->size() != uuid.size()) throw Error{"'{}' is not a UUID", text};
    std::ranges::copy(*bytes, uuid.begin());
    return uuid;
}

struct InterfaceTest {
    Uuid interface{};
    std::optional<Comparison> version;
    bool any_fragment = false;

    bool accepts(const Binding& binding, Witness seen) const {
        seen.write([&](ByteBuffer& out) {
            append_uuid(out, binding.interface);
            out.append(fmt::format(" version {}{}", binding.version,
                                   binding.result == 0 ? "" : ", not accepted"));
        });
        return binding.interface == interface && binding.result == 0 &&
               (any_fragment || binding.in_first_fragment) &&
               (!version || version->holds(binding.version));
    }

    bool holds(const Call& call, Witness seen) const {
        if (call.own_binding) return accepts(*call.own_binding, seen);
        return std::ranges::any_of(*call.bindings, [&](const Binding& binding) {
            return (call.matches_any_context || binding.context == call.context) &&
                   accepts(binding, seen);
        });
    }
};

std::vector<std::string_view> items_of(std::string_view argument) {
    if (argument.size() > 1 && argument.starts_with('"') && argument.ends_with('"'))
        argument = argument.substr(1, argument.size() - 2);
    return split(argument, ',');
}

}  // namespace

TransactionTest compile_interface(std::string_view argument, CallOf call_of) {
    std::vector<std::string_view> items = items_of(argument);
    InterfaceTest test;
    test.any_fragment = items.size() > 1 && items.back() == "any_frag";
    if (test.any_fragment) items.pop_back();
    if (items.empty() || items.size() > 2)
        throw Error{"'{}' should read UUID[,VERSION][,any_frag]", argument};
    test.interface = parse_uuid(items.front());
    if (items.size() == 2) test.version.emplace(items.back(), UINT16_MAX);
    return
        [test = std::move(test), call_of](const Transaction& transaction, Direction, Witness seen) {
            const Call* call = call_of(transaction);
            return call != nullptr && call->is_request() && test.holds(*call, seen);
        };
}

TransactionTest compile_opnum(std::string_view argument, CallOf call_of) {
    // Unlike the ranges of other keywords, these include their ends.
    NumberSet opnums;
    for (const std::string_view item : items_of(argument)) {
        const Halves ends = cut(item, '-');
        const std::uint64_t lowest = parse_number(ends.before, UINT32_MAX);
        const std::uint64_t highest = ends.found ? parse_number(ends.after, UINT32_MAX) : lowest;
        if (highest < lowest) throw Error{"the range '{}' runs backwards", item};
        opnums = opnums | NumberSet{lowest, highest};
    }
    if (opnums.empty()) throw Error{"it needs an operation number"};
    return [opnums = std::move(opnums), call_of](const Transaction& transaction, Direction,
                                                 Witness seen) {
        const Call* call = call_of(transaction);
        return call != nullptr && call->is_request() && opnums.contains(seen(call->opnum));
    };
}

}  // namespace hornbill::dcerpc
