// `--each`: every file is a run of its own, with a folder of its own.
#pragma once

#include "commands/hunt/progress.h"

namespace hornbill::hunt {

// The table, and the folders of the files in their order.
std::vector<std::string> products_of_each(const Hunt& hunt);

void run_captures(const Hunt& hunt, const Step& step, Meter& meter);
// Concludes the hunt.
void write_table(const Hunt& hunt);

}  // namespace hornbill::hunt
