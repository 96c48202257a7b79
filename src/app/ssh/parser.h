#pragma once

#include "protocol/protocol.h"

namespace hornbill::ssh {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ssh
