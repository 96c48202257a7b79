#include "app/dnp3/link.h"

#include <array>

namespace hornbill::dnp3 {
namespace {

constexpr std::size_t block_size = 16, crc_size = 2;

constexpr auto crc_steps = [] {
    constexpr unsigned reversed_polynomial = 0xa6bc;
    std::array<std::uint16_t, 256> steps{};
    for (unsigned byte = 0; byte < steps.size(); ++byte) {
        unsigned crc = byte;
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * reversed_polynomial);
        steps[byte] = static_cast<std::uint16_t>(crc);
    }
    return steps;
}();

}  // namespace

LinkHeader LinkHeader::read(Bytes frame) {
    Cursor in{after(frame, start.size())};
    return {.length = in.u8(),
            .control = in.u8(),
            .destination = in.le16(),
            .source = in.le16(),
            .crc = in.le16()};
}

std::size_t LinkHeader::frame_size() const {
    const std::size_t data_size = std::size_t{length} - shortest_length;
    return size + data_size + ((data_size + block_size - 1) / block_size * crc_size);
}

std::uint16_t crc_of(Bytes bytes) {
    unsigned crc = 0;
    for (const char byte : bytes) crc = (crc >> 8U) ^ crc_steps[(crc ^ octet(byte)) & 0xffU];
    return static_cast<std::uint16_t>(~crc);
}

bool ends_with_its_crc(Bytes block) {
    return crc_of(first(block, block.size() - crc_size)) == Cursor{last(block, crc_size)}.le16();
}

bool append_user_data(ByteBuffer& out, Bytes frame) {
    for (Bytes rest = after(frame, LinkHeader::size); !rest.empty();) {
        const Bytes block = first(rest, block_size + crc_size);
        if (!ends_with_its_crc(block)) return false;
        out.append(first(block, block.size() - crc_size));
        rest = after(rest, block.size());
    }
    return true;
}

}  // namespace hornbill::dnp3
