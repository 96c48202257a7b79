#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "commands/report/evidence.h"
#include "commands/report/log_file.h"
#include "commands/report/summary.h"

namespace hornbill::report {

struct Findings {
    std::span<const LogFile> logs;
    const Summary& summary;
    const Evidence& evidence;
    // Sentences on what could not be read, and on what did not fit.
    std::vector<std::string> faults, omissions;
};

// The log's text goes into the page only as JSON, from which the page's script makes text nodes.
void write_page(OpenFile& file, const Findings& findings);

}  // namespace hornbill::report
