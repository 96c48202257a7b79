// Counters as an EVE record, and as a table for stats.log.
#pragma once

#include "base/byte_buffer.h"
#include "base/stats.h"
#include "base/time.h"
#include "codec/json.h"
#include "output/settings.h"

namespace hornbill {

struct StatsReport {
    struct Thread {
        std::string name;
        Stats counters, previous;
    };

    Stats totals;
    Stats previous;  // at the last report
    std::vector<Thread> threads;
    Time now;
    Seconds uptime;
    Time rules_loaded_at;
};

// The members of the object `stats`.
void write_stats(JsonWriter& json, const StatsReport& report, const StatsOptions& options);
void append_stats_record(ByteBuffer& out, const StatsReport& report, const StatsOptions& options,
                         std::string_view sensor_name);
void append_stats_table(ByteBuffer& out, const StatsReport& report, const StatsOptions& options);

}  // namespace hornbill
