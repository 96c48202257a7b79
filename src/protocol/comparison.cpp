#include "protocol/comparison.h"

#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

struct Operands {
    std::uint64_t highest;
    std::span<const NamedValue> names;

    const NamedValue* named(std::string_view text) const {
        for (const NamedValue& name : names)
            if (equals_nocase(name.name, trim(text))) return &name;
        return nullptr;
    }

    std::uint64_t operator()(std::string_view text) const {
        if (const NamedValue* name = named(text)) return name->value;
        const bool has_unit = !trim(text).starts_with("0x") && lowercase(trim(text)).ends_with('b');
        if (const auto size = parse_size(text); has_unit && size && *size <= highest) return *size;
        return parse_number(text, highest);
    }
};

NumberSet parse_equality_or_range(std::string_view text, const Operands& operand) {
    const std::size_t arrows = text.find("<>");
    const std::size_t at = arrows != std::string_view::npos ? arrows : text.find('-');
    if (at == std::string_view::npos || operand.named(text) != nullptr) {
        const std::uint64_t value = operand(text);
        return {value, value};
    }
    const std::uint64_t low = operand(text.substr(0, at));
    const std::uint64_t high = operand(text.substr(at + (at == arrows ? 2 : 1)));
    if (low >= high || high - low < 2)
        throw Error{"no value lies in the range '{}', whose ends are excluded", text};
    return {low + 1, high - 1};
}

NumberSet parse_accepted(std::string_view text, const Operands& operand) {
    if (consume(text, "<=")) return {0, operand(text)};
    if (consume(text, ">=")) return {operand(text), UINT64_MAX};
    if (consume(text, "<")) return ~NumberSet{operand(text), UINT64_MAX};
    if (consume(text, ">")) return ~NumberSet{0, operand(text)};
    const bool negated = consume(text, "!");
    consume(text, "=");
    const NumberSet values = parse_equality_or_range(text, operand);
    return negated ? ~values : values;
}

}  // namespace

std::uint64_t parse_number(std::string_view text, std::uint64_t highest) {
    std::string_view digits = trim(text);
    const int base = consume(digits, "0x") || consume(digits, "0X") ? 16 : 10;
    const auto value = parse_integer<std::uint64_t>(digits, base);
    if (!value || *value > highest)
        throw Error{"'{}' is not a number from 0 to {}", trim(text), highest};
    return *value;
}

Comparison::Comparison(std::string_view text, std::uint64_t highest,
                       std::span<const NamedValue> names) {
    const Operands operand{highest, names};
    std::string_view rest = trim(text);
    if (consume(rest, "&")) {
        const std::size_t at = rest.find_first_of("!=");
        if (at == std::string_view::npos) throw Error{"'{}' should read &MASK=VALUE", text};
        mask_ = operand(rest.substr(0, at));
        rest.remove_prefix(at);
    }
    accepted_ = parse_accepted(rest, operand);
    if (accepted_.empty() || accepted_.edges().front() > std::min(highest, mask_))
        throw Error{"no value can be '{}'", text};
}

NumberSet Comparison::possible_values() const {
    return mask_ == UINT64_MAX ? accepted_ : NumberSet::everything();
}

}  // namespace hornbill
