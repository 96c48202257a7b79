#pragma once

#include "base/messages.h"
#include "cli/options.h"

namespace hornbill {

// `hornbill tune`: measures layouts on the user's traffic, and writes tune.yaml, .json and .svg.
void tune_threads(const Options& options, const Setting& config, Messages& messages);

}  // namespace hornbill
