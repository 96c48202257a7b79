#pragma once

#include <cstddef>

#include "config/row.h"

namespace hornbill {

// With paths from the root.
extern const SettingRows detect_rows;

struct DetectSettings {
    // Facts of the run.
    struct Run {
        bool ips = false;
        bool inline_inspection = false;
        bool defers_thresholds =
            false;  // no output must know at once whether a packet has an alert
        bool profiles_rules = false;
    };

    // Throws an Error for a faulty setting.
    DetectSettings(const Setting& config, Run facts);

    // For thresholds, tags and the bits of hosts and pairs.
    std::size_t state_memcap() const { return threshold_memcap + host_memcap; }

    Run run;
    bool enabled{};
    std::size_t most_alerts{};  // for one packet
    std::size_t most_tries{};   // for one buffer of one rule; 0 is unlimited
    bool guess_transactions{};
    std::size_t threshold_memcap{}, host_memcap{};
};

}  // namespace hornbill
