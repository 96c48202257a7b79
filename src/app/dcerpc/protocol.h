// DCE RPC over TCP and UDP (The Open Group's C706). SMB shares its wire format and keywords.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::dcerpc {

extern const Protocol protocol;

}  // namespace hornbill::dcerpc
