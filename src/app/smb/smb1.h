// The commands of SMB 1 (MS-CIFS, section 2.2.4, and the extensions of MS-SMB).
#pragma once

#include "app/smb/session.h"
#include "app/smb/smb1_block.h"

namespace hornbill::smb::smb1 {

// Reads each command of its chain.
void read_message(const Session& session, const Message& message);

}  // namespace hornbill::smb::smb1
