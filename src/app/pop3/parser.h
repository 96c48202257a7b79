#pragma once

#include "protocol/protocol.h"

namespace hornbill::pop3 {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::pop3
