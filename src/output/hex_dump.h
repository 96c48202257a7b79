#pragma once

#include "base/byte_buffer.h"

namespace hornbill {

// Lines of 16 bytes: their offset, their digits and their characters.
void append_hex_dump(ByteBuffer& out, Bytes bytes);

}  // namespace hornbill
