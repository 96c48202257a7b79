#pragma once

#include "base/messages.h"
#include "cli/options.h"

namespace hornbill {

// Does what the command line asks. Throws an Error if that fails.
void run(const Options& options, Messages& messages);

}  // namespace hornbill
