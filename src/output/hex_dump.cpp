#include "output/hex_dump.h"

#include <fmt/format.h>

#include "base/text.h"

namespace hornbill {

void append_hex_dump(ByteBuffer& out, Bytes bytes) {
    constexpr std::size_t width = 16;
    for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
        const Bytes row = bytes.substr(offset, width);
        fmt::memory_buffer line;
        fmt::format_to(std::back_inserter(line), " {:04X}  ", offset);
        for (std::size_t column = 0; column < width; ++column) {
            if (column < row.size()) {
                fmt::format_to(std::back_inserter(line), "{:02X} ", octet(row[column]));
            } else {
                line.append(Bytes{"   "});
            }
            if (column == 7) line.push_back(' ');
        }
        line.append(Bytes{"  "});
        for (std::size_t column = 0; column < row.size(); ++column) {
            line.push_back(is_printable(row[column]) ? row[column] : '.');
            if (column == 7) line.push_back(' ');
        }
        out.append({line.data(), line.size()});
        out.append('\n');
    }
}

}  // namespace hornbill
