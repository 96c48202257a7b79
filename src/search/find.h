// Searching for one pattern. With `nocase`, the pattern is in lower case.
#pragma once

#include "base/bytes.h"
#include "base/text.h"

namespace hornbill {

inline bool equals_pattern(Bytes bytes, Bytes pattern, bool nocase) {
    if (!nocase) return bytes == pattern;
    return std::ranges::equal(bytes, pattern, {}, to_lower);
}

// The first place of a pattern that is not empty, or `npos`.
std::size_t find_pattern(Bytes bytes, Bytes pattern, bool nocase);
// The same, as it is done without AVX-512.
std::size_t find_pattern_portably(Bytes bytes, Bytes pattern, bool nocase);

}  // namespace hornbill
