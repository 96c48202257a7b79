#pragma once

#include <string>

#include "output/stats_record.h"

namespace hornbill {

// The counters in Prometheus's text format. `flow.tcp` becomes `hornbill_flow_tcp_total`, and the
// `*` of a row becomes a label.
std::string as_metrics(const StatsReport& report);

}  // namespace hornbill
