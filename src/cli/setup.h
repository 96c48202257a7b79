#pragma once

#include "commands/options.h"
#include "config/config.h"

namespace hornbill {

// Every command gets its configuration from here, and so does a reload.
Config load_config(const Options& options, Messages& messages);

}  // namespace hornbill
