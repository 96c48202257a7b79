#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "detect/find.h"
#include "rules/steps.h"

namespace hornbill {

// Bytes that a buffer must hold, at a possible place, for some steps to match.
struct Literal {
    static constexpr std::size_t anywhere = SIZE_MAX;

    // So short that it turns up by chance.
    bool is_short() const { return text.size() < 4; }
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

// The literal that best rules out buffers, if the steps need any. `size_limit` bounds the buffer.
std::optional<Literal> choose_literal(const Steps& steps,
                                      std::size_t size_limit = Literal::anywhere);

// The same, of those that are `wanted`.
std::optional<Literal> choose_literal(const Steps& steps, std::size_t size_limit,
                                      bool (*wanted)(const Literal&));

// The greatest of the numbers, or `Literal::anywhere` if they have no end.
std::size_t highest_of(const NumberSet& sizes);

}  // namespace hornbill
