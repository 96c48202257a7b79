// Telnet (RFC 854), which has frames but no transactions.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::telnet {

extern const Protocol protocol;

}  // namespace hornbill::telnet
