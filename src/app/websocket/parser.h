#pragma once

#include "protocol/protocol.h"

namespace hornbill::websocket {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::websocket
