#pragma once

#include "base/messages.h"
#include "cli/options.h"

namespace hornbill {

// `hornbill -i`, `--pcap`, `--af-packet` and `-q`
void run_sensor(Options options, Messages& messages);

}  // namespace hornbill
