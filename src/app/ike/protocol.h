// Internet Key Exchange, versions 1 (RFC 2408 and 2409) and 2 (RFC 7296).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::ike {

extern const Protocol protocol;

}  // namespace hornbill::ike
