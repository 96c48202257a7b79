#pragma once

#include <vector>

#include "base/counter_table.h"
#include "protocol/protocol.h"

namespace hornbill {

// The table's rows, and then the limits of the protocols, each once.
std::vector<CounterRow> all_counter_rows(Protocols protocols);

}  // namespace hornbill
