#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

namespace hornbill {

[[noreturn]] void refuse_word(std::string_view word, const std::vector<std::string_view>& allowed);

template <typename T>
using Choices = std::initializer_list<std::pair<std::string_view, T>>;

// The value that goes with a word, in any case.
template <typename T>
std::optional<T> find_choice(std::string_view word, Choices<T> choices) {
    for (const auto& [name, value] : choices)
        if (equals_nocase(name, trim(word))) return value;
    return std::nullopt;
}

// The same, but throws an Error that lists the words.
template <typename T>
T one_of(std::string_view word, Choices<T> choices) {
    if (const std::optional<T> value = find_choice(word, choices)) return *value;
    std::vector<std::string_view> allowed;
    for (const auto& [name, value] : choices) allowed.push_back(name);
    refuse_word(word, allowed);
}

// How a keyword reads `010`. Suricata's differ in that.
enum class LeadingZero : std::uint8_t { octal, decimal };

// Takes a sign, and hexadecimal after 0x.
std::int64_t parse_signed(std::string_view text, std::int64_t lowest, std::int64_t highest,
                          LeadingZero zero = LeadingZero::octal);
// As much of the text as C's `strtol` would read, which may be nothing.
std::string_view leading_number(std::string_view text, LeadingZero zero);

// A keyword's comma-separated arguments: some by position, then `flag` or `name value` in any
// order.
class Arguments {
public:
    explicit Arguments(std::string_view text) : rest_{split(text, ',')} {}
    // For a keyword whose commas are optional: it has these names, and any other word is a value.
    Arguments(std::string_view text, std::initializer_list<std::string_view> names);

    bool empty() const { return rest_.empty(); }
    // `what` names it if it is missing.
    std::string_view next(std::string_view what);
    bool flag(std::string_view name);
    std::optional<std::string_view> value(std::string_view name);
    std::string_view required(std::string_view name);
    std::uint64_t number(std::string_view name, std::uint64_t fallback,
                         std::uint64_t highest = UINT32_MAX);
    // Throws if any argument has not been asked for.
    void finish() const;
    const std::vector<std::string_view>& rest() const { return rest_; }

private:
    std::vector<std::string_view> rest_;
};

}  // namespace hornbill
