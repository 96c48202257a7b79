#pragma once

#include "protocol/protocol.h"

namespace hornbill::quic {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::quic
