#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/byte_buffer.h"

namespace hornbill {

inline constexpr Bytes base64_alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void append_base64(ByteBuffer& out, Bytes bytes);
// Strict, for files that a program wrote.
std::optional<std::string> decode_base64(std::string_view text);

// Lenient, for traffic, which comes in pieces. Bytes outside the alphabet are ignored (RFC
// 2045, 6.8).
class Base64Decoder {
public:
    // It goes on after a fault, and returns whether there was none.
    bool decode(Bytes text, ByteBuffer& out);
    // Supplies any padding that is missing.
    void finish(ByteBuffer& out);

private:
    std::uint32_t bits_ = 0;
    std::uint8_t digits_ = 0;  // of the current group of four
    std::uint8_t pads_ = 0;
};

enum class Base64Mode : std::uint8_t {
    rfc4648,  // stops at the first foreign byte
    rfc2045,  // skips foreign bytes
    strict,   // gives nothing if there is one
};

// Appends what can be decoded. Traffic is sloppier than the library's decoder allows.
void append_lenient_base64(ByteBuffer& out, Bytes text, Base64Mode mode);

}  // namespace hornbill
