// Modbus over TCP (Modbus Application Protocol 1.1b3).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::modbus {

extern const Protocol protocol;

}  // namespace hornbill::modbus
