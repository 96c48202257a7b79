// What the points of each group and variation consist of (IEEE 1815, annex A).
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace hornbill::dnp3 {

struct Field {
    enum class Kind : std::uint8_t {
        number,
        signed_number,
        real,
        length,  // a number that tells the size of the next `counted` field without one
        text,
        secret,
        binary,
    };
    enum class Size : std::uint8_t {
        fixed,
        counted,
        rest,       // of the size that the point's prefix gives
        variation,  // as many bytes as its number
    };

    std::string_view name;  // in EVE
    std::uint8_t bits;      // if fixed; fields of under 8 fill a byte from its lowest bit
    Kind kind = Kind::number;
    Size size = Size::fixed;
};

// The fields of a point, in the order of the wire. They come in parts that many objects share.
using Layout = std::array<std::span<const Field>, 3>;

inline constexpr std::size_t most_fields = 16;

// Null for an unknown object.
const Layout* find_layout(std::uint8_t group, std::uint8_t variation);

}  // namespace hornbill::dnp3
