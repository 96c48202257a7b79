// Where messages go, and what a run says of itself.
#pragma once

#include <string>

#include "base/messages.h"
#include "commands/options.h"
#include "config/row.h"
#include "threads/layout.h"

namespace hornbill {

extern const SettingRows logging_rows;

// Errors and warnings go to standard error, and the rest to standard output.
void log_to_console(Messages& messages, const Options& options);

// Replaces the log's listeners with those of the `logging` section. No file is opened without
// a `directory`. A second call reopens the file.
void configure_logging(Messages& messages, const Setting& config, const Options& options,
                       const std::string* directory);

// Of the files that `logging.outputs` has messages written to.
std::vector<std::string> message_file_names(const Setting& config);

void report_layout(Messages& messages, const Layout& layout, const Threading& threading);

}  // namespace hornbill
