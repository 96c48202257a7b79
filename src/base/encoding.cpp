#include "base/encoding.h"

#include "base/text.h"

namespace hornbill {

void append_big_endian(ByteBuffer& out, std::uint64_t value, std::size_t size) {
    while (size-- > 0) out.append(static_cast<char>(value >> (8 * size)));
}

void append_hex(ByteBuffer& out, Bytes bytes, char separator) {
    constexpr std::string_view digits = "0123456789abcdef";
    const std::span<char> text = out.room(3 * bytes.size());
    std::size_t size = 0;
    for (const char byte : bytes) {
        if (separator != '\0' && size > 0) text[size++] = separator;
        text[size++] = digits[octet(byte) >> 4U];
        text[size++] = digits[octet(byte) & 0xfU];
    }
    out.commit(size);
}

std::optional<std::string> decode_hex(std::string_view text) {
    if (text.size() % 2 != 0) return std::nullopt;
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); at += 2) {
        const auto value = parse_integer<std::uint8_t>(text.substr(at, 2), 16);
        if (!value) return std::nullopt;
        bytes += static_cast<char>(*value);
    }
    return bytes;
}

}  // namespace hornbill
