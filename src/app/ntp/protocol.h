// NTP versions 3 and 4 (RFC 1305 and 5905).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::ntp {

extern const Protocol protocol;

}  // namespace hornbill::ntp
