#pragma once

#include "protocol/protocol.h"

namespace hornbill::ldap {

Recognition recognise(const Sample& sample);
ParserFactory configure(const Setting& section, const Demand& demand);

}  // namespace hornbill::ldap
