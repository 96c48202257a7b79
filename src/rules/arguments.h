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

// The value that goes with a word, in any case. Throws an Error that lists the words.
template <typename T>
T one_of(std::string_view word, std::initializer_list<std::pair<std::string_view, T>> choices) {
    std::vector<std::string_view> allowed;
    for (const auto& [name, value] : choices) {
        if (equals_nocase(name, trim(word))) return value;
        allowed.push_back(name);
    }
    refuse_word(word, allowed);
}

// Takes decimal, octal after a 0, hexadecimal after 0x, and a sign.
std::int64_t parse_signed(std::string_view text, std::int64_t lowest, std::int64_t highest);

// A keyword's comma-separated arguments: some by position, then `flag` or `name value` in any
// order.
class Arguments {
public:
    explicit Arguments(std::string_view text) : rest_{split(text, ',')} {}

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

private:
    std::vector<std::string_view> rest_;
};

}  // namespace hornbill
