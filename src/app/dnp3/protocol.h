// DNP3 over TCP (IEEE 1815).
#pragma once

#include "protocol/protocol.h"

namespace hornbill::dnp3 {

extern const Protocol protocol;

}  // namespace hornbill::dnp3
