// The parameters of a field such as Content-Type or Content-Disposition, in mail and in HTTP:
// `name=value`, between semicolons.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/byte_buffer.h"

namespace hornbill::mime {

// They should be escapes, but many senders mean those of a path.
enum class Backslashes : std::uint8_t { kept, dropped };

// The plain value, without its quotes.
std::optional<Bytes> find_parameter(Bytes list, std::string_view name);

// Appends the plain value, or else the one that is in sections or encoded (RFC 2231). Returns
// whether there is either.
bool append_parameter(ByteBuffer& out, Bytes list, std::string_view name,
                      Backslashes backslashes = Backslashes::kept);

// The same for a name as its receiver shows it: RFC 2231's form comes first (RFC 6266, 4.3), and
// encoded words (RFC 2047), which mailers use there against the rules, are decoded. Latin-1
// becomes UTF-8; the bytes of other character sets stay.
bool append_file_name(ByteBuffer& out, Bytes list, std::string_view name,
                      Backslashes backslashes = Backslashes::kept);

}  // namespace hornbill::mime
