#include "codec/utf16.h"

#include <array>

#include "base/cursor.h"

namespace hornbill {
namespace {

// RFC 3629, section 3
void append_utf8(ByteBuffer& out, std::uint32_t code) {
    constexpr std::array<unsigned, 4> lead_marks{0x00, 0xc0, 0xe0, 0xf0};
    unsigned tails = 0;
    for (const std::uint32_t limit : {0x80U, 0x800U, 0x10000U}) tails += code >= limit ? 1 : 0;
    out.append(static_cast<char>(lead_marks[tails] | code >> (6 * tails)));
    while (tails-- > 0) out.append(static_cast<char>(0x80U | (code >> (6 * tails) & 0x3fU)));
}

}  // namespace

// RFC 2781, section 2.2
bool append_utf16(ByteBuffer& out, Bytes text, std::endian order) {
    constexpr std::uint32_t high = 0xd800;
    constexpr std::uint32_t low = 0xdc00;
    constexpr std::uint32_t kind = 0xfc00;
    Cursor in{text};
    const auto next_unit = [&] { return order == std::endian::big ? in.be16() : in.le16(); };
    while (!in.empty()) {
        std::uint32_t code = next_unit();
        if ((code & kind) == low) return false;
        if ((code & kind) == high) {
            const std::uint32_t second = next_unit();
            if ((second & kind) != low) return false;
            code = 0x10000 + ((code - high) << 10U) + (second - low);
        }
        append_utf8(out, code);
    }
    return !in.overrun();
}

}  // namespace hornbill
