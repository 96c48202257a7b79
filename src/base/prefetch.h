#pragma once

#include <cstddef>

#include "base/bytes.h"

namespace hornbill {

// Asks for these bytes to be brought into the cache, and does not wait for them.
inline void prefetch(const void* start, std::size_t size) {
    constexpr std::size_t line = 64;
    for (std::size_t offset = 0; offset < size; offset += line)
        __builtin_prefetch(static_cast<const char*>(start) + offset);
    // GCC takes a function that only prefetches for one without effect, and drops calls to it.
    asm volatile("");
}

inline void prefetch(Bytes bytes) { prefetch(bytes.data(), bytes.size()); }

}  // namespace hornbill
