// The requests of TFTP (RFC 1350). The transfers use other ports, and are not followed.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::tftp {

extern const Protocol protocol;

}  // namespace hornbill::tftp
