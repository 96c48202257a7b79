#pragma once

#include "inspect/protocol.h"

namespace hornbill::pop3 {

// Whether it could be the name of a command.
bool is_keyword(Bytes word);

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::pop3
