// HTTP/0.9, 1.0 and 1.1 (RFC 9110 and 9112).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::http {

extern const Protocol protocol;

}  // namespace hornbill::http
