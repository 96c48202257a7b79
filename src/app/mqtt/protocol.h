// MQTT 3.1, 3.1.1 and 5.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::mqtt {

extern const Protocol protocol;

}  // namespace hornbill::mqtt
