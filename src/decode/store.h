#pragma once

#include <cstddef>
#include <span>

namespace hornbill {

// Writes the low 16 bits of `value` into a header, in network order.
inline void store_be16(std::span<char> bytes, std::size_t at, std::size_t value) {
    bytes[at] = static_cast<char>(value >> 8U);
    bytes[at + 1] = static_cast<char>(value);
}

}  // namespace hornbill
