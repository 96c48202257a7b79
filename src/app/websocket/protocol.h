// WebSocket (RFC 6455), after an upgrade from HTTP.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::websocket {

extern const Protocol protocol;

}  // namespace hornbill::websocket
