#pragma once

#include "protocol/protocol.h"

namespace hornbill::ftp {

ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ftp
