// Numbers and bytes as text.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>

#include "base/byte_buffer.h"

namespace hornbill {

inline void append_decimal(ByteBuffer& out, std::uint64_t value) {
    const std::span<char> room = out.room(20);
    const char* end = std::to_chars(room.data(), std::to_address(room.end()), value).ptr;
    out.commit(static_cast<std::size_t>(end - room.data()));
}

void append_big_endian(ByteBuffer& out, std::uint64_t value, std::size_t size);

// Lower-case digits, with `separator` between bytes unless it is NUL.
void append_hex(ByteBuffer& out, Bytes bytes, char separator = '\0');
std::optional<std::string> decode_hex(std::string_view text);

}  // namespace hornbill
