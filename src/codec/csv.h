#pragma once

#include "base/byte_buffer.h"

namespace hornbill {

// A cell of RFC 4180, in quotes. Whatever the bytes are, a spreadsheet shows them as plain text.
void append_csv_text(ByteBuffer& out, Bytes text);

}  // namespace hornbill
