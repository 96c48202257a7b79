#pragma once

#include "inspect/protocol.h"

namespace hornbill::ftp {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ftp
