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

class DetectCounters : public Counters<detect_counter_names> {
public:
    // Also under a name such as `unseen.pcre_limit_by_sid.2019401`.
    void count_for_rule(Named<detect_counter_names> name, std::uint32_t sid) {
        ++(*this)[name];
        ++by_rule_[{name.name(), sid}];
    }
    static std::string prefix_by_rule(std::string_view name) {
        return std::string{name} + "_by_sid.";
    }

    void report_with_rules(Stats& stats) const {
        report(stats);
        for (const auto& [key, count] : by_rule_)
            stats.add(prefix_by_rule(key.first) + std::to_string(key.second), count);
    }

private:
    std::map<std::pair<std::string_view, std::uint32_t>, std::uint64_t> by_rule_;
};

}  // namespace hornbill
