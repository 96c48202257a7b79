#pragma once

#include "commands/hunt/hunt.h"

namespace hornbill::hunt {

using Stage = std::vector<Step>;  // of one kind

// The steps that are left of the present round. Each stage needs those before it.
std::vector<Stage> stages_left(const Hunt& hunt);

// Does nothing if it has been done, and waits while another process is at it. The process is then
// confined, and its rules' state is spent, so it can take no further step.
void take_step(const Hunt& hunt, const Step& step);

}  // namespace hornbill::hunt
