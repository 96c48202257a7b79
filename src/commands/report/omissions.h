// What a report leaves out, in sentences for the terminal and the page.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "commands/report/evidence.h"
#include "commands/report/log_file.h"
#include "commands/report/summary.h"

namespace hornbill::report {

// What is wrong with the logs.
std::vector<std::string> describe_faults(std::span<const LogFile> logs, const Summary& summary);

// What was read, but did not fit on the page.
std::vector<std::string> describe_omissions(const Summary& summary, const Evidence& evidence);

}  // namespace hornbill::report
