#pragma once

#include "base/stats.h"

namespace hornbill {

inline constexpr auto detect_counter_names = std::to_array<std::string_view>({
    "detect.alert",
    "detect.alerts_suppressed",
    "detect.alert_queue_overflow",
    "unseen.pcre_limit",
    "unseen.recursion_limit",
    "unseen.state_memcap",
    "unseen.dataset_memcap",
});

using DetectCounters = Counters<detect_counter_names>;

}  // namespace hornbill
