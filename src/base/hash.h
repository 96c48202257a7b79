#pragma once

#include <cstdint>
#include <string_view>

namespace hornbill {

// Mixes two words by a folded multiply. It is quick and well spread, and not cryptographic:
// a table whose keys strangers choose also mixes in a random seed.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    __extension__ using Wide = unsigned __int128;
    const Wide product = Wide{a ^ 0x2d358dccaa6c78a5} * (b ^ 0x8bb84b93962eacc9);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

// For a table of strings that is searched by views.
struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
};

}  // namespace hornbill
