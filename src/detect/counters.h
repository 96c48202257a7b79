#pragma once

#include <map>

#include "base/stats.h"

namespace hornbill {

class DetectCounters : public Counters {
public:
    // Also in the family `NAME_by_sid.*`.
    void count_for_rule(Counter counter, std::uint32_t sid) {
        ++(*this)[counter];
        ++by_rule_[{counter.index(), sid}];
    }

    void report_with_rules(Stats& stats) const {
        report(stats);
        for (const auto& [key, count] : by_rule_)
            for (const Counter family : families)
                if (family.name().starts_with(counter_names[key.first]))
                    stats.add(family, std::to_string(key.second), count);
    }

private:
    static constexpr std::array<Counter, 4> families{
        "unseen.pcre_limit_by_sid.*", "unseen.recursion_limit_by_sid.*",
        "unseen.script_limit_by_sid.*", "unseen.script_error_by_sid.*"};

    std::map<std::pair<std::size_t, std::uint32_t>, std::uint64_t> by_rule_;  // by counter and sid
};

}  // namespace hornbill
