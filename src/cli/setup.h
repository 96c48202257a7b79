#pragma once

#include "commands/options.h"
#include "config/config.h"
#include "config/schema.h"

namespace hornbill {

Schema program_schema();

// The files and --set lines, as yet unchecked.
Config read_config(const Options& options);
// The same, checked: for every command, and for a reload.
Config load_config(const Options& options, Messages& messages);

}  // namespace hornbill
