#pragma once

#include "base/log.h"
#include "cli/options.h"

namespace hornbill {

// `hornbill --unix-socket`: the rules stay loaded, and captures come through the control socket.
void run_batch_mode(const Options& options, const Setting& config, Log& log);

}  // namespace hornbill
