// What HTTP/2 adds to the rule language, and how it reads the buffers of HTTP.
#pragma once

#include "protocol/keyword.h"

namespace hornbill::http2 {

extern const std::array<StickyBuffer, 29> buffers;
extern const std::array<TransactionKeyword, 7> keywords;

}  // namespace hornbill::http2
