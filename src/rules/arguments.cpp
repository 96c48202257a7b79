#include "rules/arguments.h"

#include <fmt/format.h>

#include "protocol/comparison.h"

namespace hornbill {

void refuse_word(std::string_view word, const std::vector<std::string_view>& allowed) {
    throw Error{"'{}' is not one of: {}", trim(word), fmt::join(allowed, ", ")};
}

std::int64_t parse_signed(std::string_view text, std::int64_t lowest, std::int64_t highest,
                          LeadingZero zero) {
    std::string_view digits = trim(text);
    const bool negative = consume(digits, "-");
    if (!negative) consume(digits, "+");
    int base = digits.starts_with('0') && zero == LeadingZero::octal ? 8 : 10;
    if (consume(digits, "0x") || consume(digits, "0X")) base = 16;
    const auto size =
        digits.starts_with('-') ? std::nullopt : parse_integer<std::int64_t>(digits, base);
    if (size) {
        const std::int64_t value = negative ? -*size : *size;
        if (value >= lowest && value <= highest) return value;
    }
    throw Error{"'{}' is not a number from {} to {}", trim(text), lowest, highest};
}

std::string_view leading_number(std::string_view text, LeadingZero zero) {
    std::string_view rest = text;
    if (!consume(rest, "-")) consume(rest, "+");
    unsigned base = rest.starts_with('0') && zero == LeadingZero::octal ? 8 : 10;
    if (starts_with_nocase(rest, "0x") && rest.size() > 2 && hex_value(rest[2])) {
        base = 16;
        rest.remove_prefix(2);
    }
    const auto* end =
        std::ranges::find_if(rest, [&](char c) { return hex_value(c).value_or(base) >= base; });
    return {text.begin(), end == rest.begin() ? text.begin() : end};
}

Arguments::Arguments(std::string_view text, std::initializer_list<std::string_view> names) {
    for (const std::string_view part : split(text, ',')) {
        for (const std::string_view word : split(part, ' ')) {
            if (word.empty()) continue;
            if (word.begin() == part.begin() || std::ranges::count(names, word) > 0) {
                rest_.push_back(word);
            } else {
                rest_.back() = {rest_.back().begin(), word.end()};
            }
        }
    }
}

std::string_view Arguments::next(std::string_view what) {
    if (rest_.empty() || rest_.front().empty()) throw Error{"{} is missing", what};
    const std::string_view front = rest_.front();
    rest_.erase(rest_.begin());
    return front;
}

bool Arguments::flag(std::string_view name) {
    return std::erase_if(rest_, [&](std::string_view each) { return equals_nocase(each, name); }) >
           0;
}

std::optional<std::string_view> Arguments::value(std::string_view name) {
    const auto found = std::ranges::find_if(rest_, [&](std::string_view each) {
        return each.size() > name.size() && starts_with_nocase(each, name) &&
               (is_space(each[name.size()]) || each[name.size()] == '<' ||
                each[name.size()] == '>');
    });
    if (found == rest_.end()) return std::nullopt;
    const std::string_view text = trim(found->substr(name.size()));
    rest_.erase(found);
    return text;
}

std::string_view Arguments::required(std::string_view name) {
    const auto text = value(name);
    if (!text) throw Error{"'{}' is missing", name};
    return *text;
}

std::uint64_t Arguments::number(std::string_view name, std::uint64_t fallback,
                                std::uint64_t highest) {
    const auto text = value(name);
    return text ? parse_number(*text, highest) : fallback;
}

void Arguments::finish() const {
    for (const std::string_view each : rest_)
        if (!each.empty()) throw Error{"'{}' is unknown or repeated", each};
}

}  // namespace hornbill
