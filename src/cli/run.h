#pragma once

#include "base/log.h"
#include "cli/options.h"

namespace hornbill {

// Does what the command line asks. Throws an Error if that fails.
void run(const Options& options, Log& log);

}  // namespace hornbill
