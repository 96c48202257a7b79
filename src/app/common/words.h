// Looking for the words of a text protocol, in any case.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "base/text.h"

namespace hornbill {

constexpr bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return equals_nocase(text, word); });
}

// The size of the text if the word is not in it.
constexpr std::size_t find_nocase(std::string_view text, std::string_view word) {
    const auto found = std::ranges::search(text, word, {}, to_lower, to_lower);
    return static_cast<std::size_t>(found.begin() - text.begin());
}

constexpr bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words,
                               [&](auto word) { return find_nocase(text, word) < text.size(); });
}

// Letters and digits, as the name of a command has.
constexpr bool is_keyword(std::string_view word) {
    return !word.empty() &&
           std::ranges::all_of(word, [](char c) { return is_letter(c) || is_digit(c); });
}

}  // namespace hornbill
