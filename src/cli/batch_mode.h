#pragma once

#include "base/messages.h"
#include "cli/options.h"

namespace hornbill {

// `hornbill --unix-socket`: the rules stay loaded, and captures come through the control socket.
void run_batch_mode(const Options& options, const Setting& config, Messages& messages);

}  // namespace hornbill
