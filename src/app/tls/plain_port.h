#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace hornbill::tls {

// The port that a service has without TLS, by its name in ALPN or else its port with TLS. 0 if
// neither tells.
std::uint16_t plain_port_of(Bytes alpn, std::uint16_t port);

}  // namespace hornbill::tls
