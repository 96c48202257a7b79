#pragma once

#include "protocol/protocol.h"

namespace hornbill::nfs {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::nfs
