#pragma once

#include "protocol/protocol.h"

namespace hornbill::krb5 {

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::krb5
