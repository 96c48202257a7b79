// The names that records give to SMB's numbers. One without a name is appended in decimal.
#pragma once

#include "app/smb/wire.h"

namespace hornbill::smb {

void append_dialect(ByteBuffer& out, std::uint16_t dialect);
void append_command(ByteBuffer& out, std::uint8_t version, std::uint16_t command);
void append_function(ByteBuffer& out, std::uint32_t ioctl_function);
void append_status(ByteBuffer& out, Status status);
// In hexadecimal.
void append_status_code(ByteBuffer& out, Status status);

std::string_view name_of_disposition(std::uint32_t disposition);
std::string_view name_of_share_type(std::uint8_t type);

}  // namespace hornbill::smb
