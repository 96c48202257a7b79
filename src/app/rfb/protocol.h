// The handshake of the Remote Framebuffer protocol, which VNC speaks (RFC 6143).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::rfb {

extern const Protocol protocol;

}  // namespace hornbill::rfb
