#pragma once

#include <chrono>
#include <string>

#include "base/terminal.h"
#include "output/run_totals.h"
#include "output/settings.h"

namespace hornbill {

struct RunSummary {
    const Stats& stats;
    const AlertTally& alerts;
    const OutputSettings& outputs;
    std::chrono::duration<double> duration;
};

// "12 packets, 2 flows, 1 alerts"
std::string spell_totals(const Stats& stats);
// For a person to read at the end of a capture.
std::string summarise(const RunSummary& run, const Terminal& terminal);

}  // namespace hornbill
