// SNMP versions 1, 2c and 3 (RFC 1157, 3416 and 3412).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::snmp {

extern const Protocol protocol;

}  // namespace hornbill::snmp
