#pragma once

#include "protocol/protocol.h"

namespace hornbill::rfb {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::rfb
