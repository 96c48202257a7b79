#pragma once

#include "base/time.h"

namespace hornbill {

// For live sources, logs and messages. Inspection goes by the packets' own times.
inline Time wall_clock() {
    return std::chrono::floor<Microseconds>(std::chrono::system_clock::now());
}

}  // namespace hornbill
