#pragma once

#include "protocol/protocol.h"

namespace hornbill::smtp {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::smtp
