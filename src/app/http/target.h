// What a request is aimed at: its normalised URI, host and port.
#pragma once

#include "app/http/exchange.h"

namespace hornbill::http {

// Once the request line is known.
void normalise_target(Exchange& exchange);

// Once the header is known. The URI's host comes before the Host field (RFC 9112, 3.2.2).
NamedSet<event_names> resolve_host(Exchange& exchange, std::uint16_t server_port);

}  // namespace hornbill::http
