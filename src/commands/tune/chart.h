#pragma once

#include <string>

#include "commands/tune/report.h"

namespace hornbill {

// SVG: packets per second against workers, with a line through each mode's best placements.
std::string draw_chart(const TuneReport& report);

}  // namespace hornbill
