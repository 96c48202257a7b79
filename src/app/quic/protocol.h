// The packets that open a connection of QUIC (RFC 9000 and 9369) or Google's earlier gQUIC.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::quic {

extern const Protocol protocol;

}  // namespace hornbill::quic
