// All that the page shows, and the readings of the logs that gather it.
#pragma once

#include <vector>

#include "commands/report/alert_list.h"
#include "commands/report/coverage.h"
#include "commands/report/evidence.h"
#include "commands/report/identities.h"
#include "commands/report/inventory.h"
#include "commands/report/log_file.h"
#include "commands/report/summary.h"

namespace hornbill::report {

struct Findings {
    std::vector<LogFile> logs;
    Summary summary;
    Coverage coverage;
    Identities identities;
    AlertList alerts;
    Inventory inventory;
    Evidence evidence;
};

// Throws an Error if they hold something, but no EVE.
Findings read_logs(std::vector<LogFile> logs);

}  // namespace hornbill::report
