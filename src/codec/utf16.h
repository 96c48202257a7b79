#pragma once

#include <bit>

#include "base/byte_buffer.h"

namespace hornbill {

// Appends the text as UTF-8, up to any fault in it. Returns whether there was none.
bool append_utf16(ByteBuffer& out, Bytes text, std::endian order);

}  // namespace hornbill
