// The files that an exchange carries. At most one in each direction is open.
#pragma once

#include "app/http/exchange.h"
#include "app/http/range_collector.h"

namespace hornbill::http {

File& open_file(Exchange& exchange, Direction direction, Bytes name);
// For a body that is one file. It is named by Content-Disposition or the URI's path, and there is
// no file without either.
void open_body_file(Exchange& exchange, Direction direction, RangeCollector& ranges);

// Null if none is open.
File* current_file(Exchange& exchange, Direction direction);

}  // namespace hornbill::http
