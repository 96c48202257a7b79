#pragma once

#include "protocol/protocol.h"

namespace hornbill::pgsql {

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::pgsql
