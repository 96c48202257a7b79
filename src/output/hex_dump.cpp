#include "output/hex_dump.h"

#include <algorithm>
#include <bit>

#include "base/text.h"

namespace hornbill {

void append_hex_dump(ByteBuffer& out, Bytes bytes) {
    constexpr std::size_t width = 16, half = width / 2;
    constexpr std::string_view digits = "0123456789ABCDEF";
    for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
        const Bytes row = bytes.substr(offset, width);
        const std::size_t offset_digits =
            std::max<std::size_t>(4, (std::bit_width(offset) + 3) / 4);
        const std::size_t hex_start = offset_digits + 3, text_start = hex_start + (3 * width) + 3;
        const std::span<char> line =
            out.room(text_start + row.size() + (row.size() >= half ? 1 : 0) + 1);
        std::ranges::fill(line, ' ');
        for (std::size_t digit = 0; digit < offset_digits; ++digit)
            line[offset_digits - digit] = digits[offset >> (4 * digit) & 15U];
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::size_t gap = column / half;
            line[hex_start + (3 * column) + gap] = digits[octet(row[column]) / 16];
            line[hex_start + (3 * column) + gap + 1] = digits[octet(row[column]) % 16];
            line[text_start + column + gap] = is_printable(row[column]) ? row[column] : '.';
        }
        line.back() = '\n';
        out.commit(line.size());
    }
}

}  // namespace hornbill
