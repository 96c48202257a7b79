// The start of a Remote Desktop connection, until it is encrypted (MS-RDPBCGR).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::rdp {

extern const Protocol protocol;

}  // namespace hornbill::rdp
