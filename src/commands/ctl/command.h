#pragma once

#include "cli/options.h"

namespace hornbill {

// `hornbill ctl`. Prints the reply's message, or throws it as an Error if the command was refused.
void send_command(const Options& options, const Setting& config);

}  // namespace hornbill
