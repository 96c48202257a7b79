#pragma once

#include "inspect/protocol.h"

namespace hornbill::quic {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::quic
