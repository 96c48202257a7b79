// POP3 (RFC 1939).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::pop3 {

extern const Protocol protocol;

}  // namespace hornbill::pop3
