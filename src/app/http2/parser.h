#pragma once

#include "protocol/protocol.h"

namespace hornbill::http2 {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::http2
