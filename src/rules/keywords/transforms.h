#pragma once

#include "base/byte_buffer.h"

namespace hornbill {

enum class Base64Mode : std::uint8_t {
    rfc4648,  // stops at the first foreign byte
    rfc2045,  // skips foreign bytes
    strict,   // gives nothing if there is one
};

// Appends what can be decoded. Traffic is sloppier than the library's decoder allows.
void append_lenient_base64(ByteBuffer& out, Bytes text, Base64Mode mode);

}  // namespace hornbill
