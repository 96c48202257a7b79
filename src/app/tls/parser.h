// The record layer (RFC 5246, section 6.2).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::tls {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::tls
