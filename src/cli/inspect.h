#pragma once

#include "base/log.h"
#include "cli/options.h"

namespace hornbill {

// `hornbill -r`
void inspect_capture(const Options& options, Log& log);

// `hornbill -T`
void check_config(Options options, Log& log);

}  // namespace hornbill
