// HTTP/2 without TLS (RFC 9113).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::http2 {

extern const Protocol protocol;
// What a flow becomes once it carries DNS (RFC 8484).
extern const Protocol doh2_protocol;

}  // namespace hornbill::http2
