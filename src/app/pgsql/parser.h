#pragma once

#include "inspect/protocol.h"

namespace hornbill::pgsql {

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::pgsql
