#pragma once

#include <optional>
#include <string>

#include "base/byte_buffer.h"

namespace hornbill {

void append_base64(ByteBuffer& out, Bytes bytes);
// Strict, for files that a program wrote.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace hornbill
