#include "protocol/limits.h"

#include <algorithm>

namespace hornbill {

void LimitsHit::add(const CounterRow& row) {
    if (std::ranges::find(rows_, &row) == rows_.end()) rows_.push_back(&row);
}

}  // namespace hornbill
