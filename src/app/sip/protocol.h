// SIP over UDP and TCP (RFC 3261), with the session descriptions that it carries.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::sip {

extern const Protocol protocol;

}  // namespace hornbill::sip
