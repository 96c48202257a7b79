// The three ways to have a round's steps taken.
#pragma once

#include "commands/hunt/progress.h"
#include "commands/hunt/steps.h"

namespace hornbill::hunt {

// In processes that share the loaded rules. Throws an Error if a step fails.
void run_here(const Hunt& hunt, Progress& progress);
// As job arrays. What is missing after them is submitted again, as long as that gets any further.
void run_on_slurm(const Hunt& hunt, Progress& progress);
// A script for the shell.
std::string spell_plan(const Hunt& hunt);

}  // namespace hornbill::hunt
