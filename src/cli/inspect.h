#pragma once

#include "base/messages.h"
#include "cli/options.h"

namespace hornbill {

// `hornbill -r`
void inspect_capture(const Options& options, Messages& messages);

// `hornbill -T`
void check_config(Options options, Messages& messages);

}  // namespace hornbill
