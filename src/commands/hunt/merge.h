#pragma once

#include "commands/hunt/progress.h"

namespace hornbill::hunt {

// Writes the logs and concludes the hunt, or else starts another round.
void run_merge(const Hunt& hunt, const Round& round, Meter& meter);

}  // namespace hornbill::hunt
