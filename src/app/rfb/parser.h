#pragma once

#include "inspect/protocol.h"

namespace hornbill::rfb {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::rfb
