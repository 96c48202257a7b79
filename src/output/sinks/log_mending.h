#pragma once

#include "base/file.h"

namespace hornbill {

// For a log that has just been opened. A kill may have left half a line at its end,
// which would spoil the next one. Returns whether it has removed such a line.
bool mend_torn_line(OpenFile& log);

}  // namespace hornbill
