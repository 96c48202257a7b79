// What HTTP adds to the rule language.
#pragma once

#include <span>

#include "inspect/keyword.h"

namespace hornbill::http {

extern const std::array<StickyBuffer, 29> buffers;
extern const std::array<TransactionKeyword, 1> keywords;

}  // namespace hornbill::http
