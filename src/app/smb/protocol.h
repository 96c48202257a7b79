// SMB 1, 2 and 3, over NetBIOS sessions or directly over TCP (MS-CIFS, MS-SMB, MS-SMB2).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::smb {

extern const Protocol protocol;

}  // namespace hornbill::smb
