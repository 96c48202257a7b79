// The two kinds of task. A slice inspects the flows that lie within a stretch of the archive, and
// sets the others aside. A seam inspects a share of those, from the archive's start to its end.
#pragma once

#include "commands/hunt/progress.h"

namespace hornbill::hunt {

void run_slice(const Hunt& hunt, const Step& step, std::uint32_t round, Meter& meter);
void run_seam(const Hunt& hunt, const Step& seam, std::uint32_t round, Meter& meter);

}  // namespace hornbill::hunt
