// What the run could not see, as far as its log tells.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "commands/report/event.h"

namespace hornbill::report {

class Coverage {
public:
    struct Verdict {
        std::string rules;                   // "20 rules"
        bool is_foreign = false;             // another engine's log, or an early release's
        std::vector<std::string> blindness;  // why a lack of alerts would mean nothing
        std::vector<std::string> gaps;       // what else was missed
    };

    void add(const Event& event);
    Verdict judge(std::uint64_t alerts) const;

private:
    void add_stats(const JsonView& stats, Bytes text);
    void add_counters(Bytes object, const std::string& prefix, unsigned depth);
    void add_tcp_flow(const Event& event);
    std::uint64_t counter(std::string_view name) const;
    void judge_rules(Verdict& verdict, std::uint64_t alerts) const;
    void judge_reassembly(Verdict& verdict) const;
    void judge_counters(Verdict& verdict) const;

    // The highest of each that is not 0. A log may hold several runs, each of which counts from 0.
    std::map<std::string, std::uint64_t, std::less<>> counters_;
    std::uint64_t stats_records_ = 0;
    std::uint64_t stats_without_rules_ = 0;
    bool counts_the_unseen_ = false;
    std::uint64_t tcp_flows_with_data_ = 0;
    std::uint64_t unreassembled_flows_ = 0;
};

}  // namespace hornbill::report
