// DNS over UDP and TCP (RFC 1035).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::dns {

extern const Protocol protocol;

}  // namespace hornbill::dns
