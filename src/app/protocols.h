#pragma once

#include "protocol/protocol.h"

namespace hornbill {

Protocols all_protocols();

}  // namespace hornbill
