// Where messages go, and what a run says of itself.
#pragma once

#include <string>

#include "base/log.h"
#include "base/stats.h"
#include "config/setting.h"
#include "output/settings.h"

namespace hornbill {

// Errors and warnings go to standard error, and the rest to standard output.
void log_to_console(Log& log, Severity level);

// Replaces the log's listeners with those of the `logging` section. No file is opened without
// a `directory`.
void configure_logging(Log& log, const Setting& logging, int verbosity,
                       const std::string* directory);

// One line for all that the configuration asks for and this version lacks.
void report_unsupported(Log& log, const Setting& config, const OutputSettings& outputs);

// A warning for each limit that kept something from being inspected.
void report_unseen(Log& log, const Stats& stats);

}  // namespace hornbill
