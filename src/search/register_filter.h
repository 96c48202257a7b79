#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace hornbill {

// A Bloom filter of grams that fits in the registers of AVX-512, and is asked about 64 places at
// once. All of it is lookups of seven bits in tables of bytes, which take one instruction each.
struct RegisterFilter {
    using Table = std::array<std::uint8_t, 128>;

    // Beyond so many grams, too many others pass.
    static constexpr std::size_t capacity = 768;
    static constexpr std::size_t part_count = 4;

    // A random byte for each byte of a gram, the same for both cases of a letter.
    alignas(64) static constexpr auto scatter = [] {
        std::array<Table, 8> tables{};
        std::uint64_t state = 1;
        for (Table& table : tables) {
            for (std::size_t byte = table.size(); byte-- > 0;) {
                state = (state * 6364136223846793005U) + 1442695040888963407U;
                table[byte] = static_cast<std::uint8_t>(state >> 56U);
                table[byte] = table[byte | 0x20U];
            }
        }
        return tables;
    }();

    // Each part is asked for all scattered bytes but one, and all parts for the same bit.
    void add(std::uint64_t gram, std::size_t width) {
        std::array<unsigned, part_count> scattered{};
        for (std::size_t at = 0; at < width; ++at)
            scattered[at % part_count] ^= scatter[at][gram >> (8 * at) & 127U];
        const unsigned all = scattered[0] ^ scattered[1] ^ scattered[2] ^ scattered[3];
        const unsigned bit = ((all ^ scattered[0]) + (all ^ scattered[3])) & 7U;
        for (std::size_t part = 0; part < part_count; ++part)
            parts[part][(all ^ scattered[part]) & 127U] |= static_cast<std::uint8_t>(1U << bit);
    }

    alignas(64) std::array<Table, part_count> parts{};
};

}  // namespace hornbill
