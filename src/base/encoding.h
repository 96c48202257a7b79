// Numbers and bytes as text, and digests.
#pragma once

#include <array>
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

void append_base64(ByteBuffer& out, Bytes bytes);
// Strict, for files that a program wrote.
std::optional<std::string> decode_base64(std::string_view text);

template <std::size_t size>
struct Digest {
    std::array<char, size> bytes{};
    Bytes view() const { return {bytes.data(), size}; }
};

Digest<16> md5(Bytes bytes);
Digest<20> sha1(Bytes bytes);
Digest<32> sha256(Bytes bytes);

}  // namespace hornbill
