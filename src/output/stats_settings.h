// The section `stats`.
#pragma once

#include "base/time.h"
#include "config/row.h"

namespace hornbill {

struct StatsSettings {
    bool enabled = false;
    Seconds interval{};
    bool decoder_events = false, stream_events = false;
};

inline constexpr auto stats_rows = table_of<StatsSettings>({
    {"stats.enabled", as::flag<&StatsSettings::enabled>, "yes", "Whether counters are logged"},
    {"stats.interval", as::seconds<&StatsSettings::interval>, "8", "How often; at least 1"},
    {"stats.decoder-events", as::flag<&StatsSettings::decoder_events>, "yes",
     "Whether each decoder event has a counter"},
    {"stats.stream-events", as::flag<&StatsSettings::stream_events>, "no",
     "Whether each stream event has one"},
    {"stats.decoder-events-prefix", as::unsupported("decoder.event"), "", "It is decoder.event"},
    {"stats.exception-policy.per-app-proto-errors", as::unsupported("no"), "",
     "app_layer.error counts by protocol"},
});

}  // namespace hornbill
