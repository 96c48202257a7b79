// The messages of SMB 2 and 3 (MS-SMB2, section 2.2).
#pragma once

#include "app/smb/session.h"

namespace hornbill::smb::smb2 {

inline constexpr std::size_t header_size = 64;

// The first message of a compound. None if its header is cut short or points outside the bytes.
std::optional<Message> split_message(Bytes bytes);
// Whether it is a read's response or a write's request, and nothing follows it.
bool ends_in_data(Bytes start);

void read_message(const Session& session, const Message& message);

}  // namespace hornbill::smb::smb2
