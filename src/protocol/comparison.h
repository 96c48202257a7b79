#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/interval_set.h"

namespace hornbill {

// A word that a keyword accepts in place of a number, in any case.
struct NamedValue {
    std::string_view name;
    std::uint64_t value;
};

// The one grammar of integer keywords: `5`, `!5`, `<=0x10`, `>1kb`, `1-4` or `1<>4` (both ends
// excluded), `!1-4`, and `&0xc0=0x80`.
class Comparison {
public:
    // Throws an Error for bad syntax, a number over `highest`, or a test that nothing can pass.
    Comparison(std::string_view text, std::uint64_t highest,
               std::span<const NamedValue> names = {});

    bool holds(std::uint64_t value) const { return accepted_.contains(value & mask_); }
    // At least every value for which it holds.
    NumberSet possible_values() const;

private:
    NumberSet accepted_;
    std::uint64_t mask_ = UINT64_MAX;
};

// Decimal, or hexadecimal after `0x`. Throws an Error if it is not, or is over `highest`.
std::uint64_t parse_number(std::string_view text, std::uint64_t highest);

}  // namespace hornbill
