#pragma once

#include <compare>
#include <cstdint>

#include "search/find.h"

namespace hornbill {

// Bytes that a buffer must hold, at a possible place, for some steps to match.
struct Literal {
    static constexpr std::size_t anywhere = SIZE_MAX;

    // So short that it turns up by chance.
    bool is_short() const { return text.size() < 4; }
    bool is_ascii() const {
        return std::ranges::all_of(text, [](char byte) { return octet(byte) < 0x80; });
    }
    bool is_at(Bytes bytes, std::size_t start) const {
        const std::size_t end = start + text.size();
        return start >= earliest_start && end <= latest_end &&
               (at_end ? end == bytes.size() : end <= bytes.size()) &&
               equals_pattern(bytes.substr(start, text.size()), text, nocase);
    }
    auto operator<=>(const Literal&) const = default;

    Bytes text;  // in the rule
    std::size_t earliest_start = 0;
    std::size_t latest_end = anywhere;
    bool nocase = false;
    bool at_end = false;
};

}  // namespace hornbill
