#pragma once

#include "protocol/protocol.h"

namespace hornbill::rdp {

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::rdp
