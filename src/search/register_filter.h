#pragma once

#include <array>
#include <cstdint>

namespace hornbill {

// A Bloom filter of hashes that fits in eight registers of AVX-512. Asking it takes no load from
// memory, which is most of what a larger filter costs.
struct RegisterFilter {
    // Beyond so many hashes, too many others pass.
    static constexpr std::size_t capacity = 768;
    // Five bits of a hash choose the word in each part, and five more the bit in all of them.
    static constexpr unsigned part_count = 4, bit_shift = 7;
    static constexpr unsigned word_shift(unsigned part) { return 27 - (5 * part); }

    void add(std::uint32_t hash) {
        for (unsigned part = 0; part < part_count; ++part)
            parts[part][hash >> word_shift(part) & 31U] |= 1U << (hash >> bit_shift & 31U);
    }

    alignas(64) std::array<std::array<std::uint32_t, 32>, part_count> parts{};
};

}  // namespace hornbill
