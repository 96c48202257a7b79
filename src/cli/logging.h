// Where messages go, and what a run says of itself.
#pragma once

#include <set>
#include <string>

#include "base/messages.h"
#include "base/stats.h"
#include "cli/options.h"
#include "config/row.h"
#include "output/settings.h"
#include "threads/layout.h"

namespace hornbill {

extern const SettingRows logging_rows;

// Errors and warnings go to standard error, and the rest to standard output.
void log_to_console(Messages& messages, Severity level);

// Replaces the log's listeners with those of the `logging` section. No file is opened without
// a `directory`. A second call reopens the file.
void configure_logging(Messages& messages, const Setting& config, const Options& options,
                       const std::string* directory);

// One line for all that the configuration asks for and this version lacks.
void report_unsupported(Messages& messages, const Setting& config, const OutputSettings& outputs);

void report_layout(Messages& messages, const Layout& layout, const Threading& threading);

// Warns of each limit that has kept something from being inspected or logged.
class LimitWatch {
public:
    explicit LimitWatch(Messages& messages, std::string_view cure_for_drops = {})
        : messages_{messages}, cure_for_drops_{cure_for_drops} {}

    // For a running sensor: each limit once, when it is first hit. For any thread.
    void warn_of_new(const Stats& stats);
    // At the end, with the totals.
    void warn_of_all(const Stats& stats);

private:
    Messages& messages_;
    std::string_view cure_for_drops_;
    std::mutex mutex_;
    std::set<std::string_view> known_;
};

}  // namespace hornbill
