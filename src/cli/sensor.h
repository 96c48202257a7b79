#pragma once

#include "base/log.h"
#include "cli/options.h"

namespace hornbill {

// `hornbill -i`, `--pcap`, `--af-packet` and `-q`
void run_sensor(Options options, Log& log);

}  // namespace hornbill
