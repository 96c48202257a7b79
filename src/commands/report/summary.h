// The totals and rankings of a whole log.
#pragma once

#include <cstdint>

#include "commands/report/event.h"
#include "commands/report/tally.h"
#include "commands/report/timeline.h"

namespace hornbill::report {

struct Summary {
    void add(const Event& event);

    std::uint64_t unreadable_lines = 0;
    std::uint64_t records = 0;
    std::uint64_t undated_records = 0;
    std::uint64_t alerts = 0;
    std::uint64_t flows = 0;
    std::uint64_t bytes = 0;
    Timeline timeline;
    Tally host_bytes, protocol_flows, names, record_types;
};

}  // namespace hornbill::report
