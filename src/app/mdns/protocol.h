// Multicast DNS (RFC 6762).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::mdns {

extern const Protocol protocol;

}  // namespace hornbill::mdns
