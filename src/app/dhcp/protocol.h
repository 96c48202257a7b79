// DHCP for IPv4 (RFC 2131 and 2132).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::dhcp {

extern const Protocol protocol;

}  // namespace hornbill::dhcp
