#pragma once

#include "base/stats.h"

namespace hornbill {

class DetectCounters : public Counters {
public:
    // Also in the family `NAME_by_sid.*`.
    void count_for_rule(Counter counter, std::uint32_t sid) {
        ++(*this)[counter];
        ++by_rule_[{counter == Counter{"unseen.pcre_limit"}, sid}];
    }

    void report_with_rules(Stats& stats) const {
        report(stats);
        for (const auto& [key, count] : by_rule_)
            stats.add(key.first ? Counter{"unseen.pcre_limit_by_sid.*"}
                                : Counter{"unseen.recursion_limit_by_sid.*"},
                      std::to_string(key.second), count);
    }

private:
    std::map<std::pair<bool, std::uint32_t>, std::uint64_t> by_rule_;  // whether of PCRE2, and sid
};

}  // namespace hornbill
