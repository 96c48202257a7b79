// The data link layer (IEEE 1815, clause 9).
#pragma once

#include <cstdint>

#include "base/byte_buffer.h"
#include "base/cursor.h"

namespace hornbill::dnp3 {

struct LinkHeader {
    static constexpr std::size_t size = 10;
    static constexpr Bytes start{"\x05\x64"};
    static constexpr std::uint8_t shortest_length = 5;  // it counts `control` and the addresses

    // From the first bytes of a frame.
    static LinkHeader read(Bytes frame);

    bool is_from_master() const { return (control & 0x80U) != 0; }
    unsigned function() const { return control & 0x0fU; }
    bool has_user_data() const { return function() == 3 || function() == 4; }
    // With the header and all CRCs. The length must not be under the shortest.
    std::size_t frame_size() const;

    std::uint8_t length, control;
    std::uint16_t destination, source, crc;
};

std::uint16_t crc_of(Bytes bytes);

// For a header, or a block of user data.
bool ends_with_its_crc(Bytes block);

// Appends the user data of a whole frame without its CRCs. Returns false if one is wrong.
bool append_user_data(ByteBuffer& out, Bytes frame);

}  // namespace hornbill::dnp3
