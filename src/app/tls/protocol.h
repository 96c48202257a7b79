// The cleartext part of SSL 2.0 to TLS 1.3 (RFC 5246, RFC 8446).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::tls {

extern const Protocol protocol;

}  // namespace hornbill::tls
