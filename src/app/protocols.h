#pragma once

#include "inspect/protocol.h"

namespace hornbill {

Protocols all_protocols();

}  // namespace hornbill
