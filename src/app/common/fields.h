// Makes the functions of a keyword's row from a member of the transaction, be it data or a const
// function:
//
//     {"sip.method", "The method", in_request(1), read_field<&Message::method>}
//     {"ntp.mode", "The mode", in_any_message, compare_field<&Message::mode, 7>}
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <ranges>

#include "protocol/comparison.h"
#include "protocol/keyword.h"

namespace hornbill {
namespace fields {

template <typename Owner, typename Member>
const Owner& owner_of(Member Owner::* /*member*/, const Transaction& transaction) {
    return static_cast<const Owner&>(transaction);
}

template <auto member>
decltype(auto) value_of(const Transaction& transaction) {
    return std::invoke(member, owner_of(member, transaction));
}

inline Bytes bytes_of(Bytes bytes) { return bytes; }
inline Bytes bytes_of(const ByteBuffer& buffer) { return buffer.view(); }

// Calls `visit` for a value, for that of an optional, or for each of a range, until it says true.
template <typename Value, typename Visit>
bool any_of(const Value& value, Visit visit) {
    if constexpr (requires { value.has_value(); }) {
        return value.has_value() && any_of(*value, visit);
    } else if constexpr (std::ranges::range<Value>) {
        return std::ranges::any_of(value, visit);
    } else {
        return visit(value);
    }
}

inline constexpr std::array<NamedValue, 0> no_names{};

}  // namespace fields

// The member is `Bytes` or a `ByteBuffer`, an optional one, or for a `multiple` buffer a vector.
template <auto member>
std::optional<Bytes> read_field(const Transaction& transaction, const BufferRequest& request) {
    const auto& value = fields::value_of<member>(transaction);
    if constexpr (requires { fields::bytes_of(value); }) {
        return fields::bytes_of(value);
    } else if constexpr (requires { value.has_value(); }) {
        return value ? std::optional{fields::bytes_of(*value)} : std::nullopt;
    } else {
        if (request.index >= value.size()) return std::nullopt;
        return fields::bytes_of(value[request.index]);
    }
}

// The member is a number or an enum, an optional one, or a range of which any may match.
template <auto member, std::uint64_t highest, const auto& names = fields::no_names>
TransactionTest compare_field(std::string_view argument) {
    return [test = Comparison{argument, highest, names}](const Transaction& transaction, Direction,
                                                         Witness seen) {
        return fields::any_of(fields::value_of<member>(transaction), [&](auto number) {
            return test.holds(seen(static_cast<std::uint64_t>(number), names));
        });
    };
}

}  // namespace hornbill
