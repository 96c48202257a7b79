#pragma once

#include <map>
#include <unordered_map>

#include "commands/explain/attempt.h"
#include "commands/explain/limits.h"

namespace hornbill::explain {

// What becomes of a match.
enum class Fate : std::uint8_t {
    alert,
    no_alert,  // the rule says so
    suppressed,
    threshold,
    passed,  // by a rule that comes before it
    overflow,
};

// What is kept of all the attempts and matches in a capture.
class Record {
public:
    static constexpr std::size_t most_shown = 3;
    static constexpr std::size_t most_flows = 1'000'000;

    struct Matches {
        std::uint64_t count = 0;
        std::vector<Attempt> earliest;
        const Rule* passing = nullptr;  // the first to pass one
    };
    struct Standing {
        Attempt::Rank rank;
        std::size_t obstacle;
    };
    // The flows that one rule or one limit has cut short, of those that the header fits.
    struct Cutoff {
        Scene earliest;
        std::uint64_t count = 0;
    };

    void add_attempt(const Attempt& attempt, Attempt::Rank rank);
    void add_limits(const Scene& scene, const Limits& hit);
    void add_match(Attempt attempt, Fate fate, const Rule* passing = nullptr);

    std::vector<std::pair<Attempt::Rank, Attempt>> closest;  // one for a flow, the best first
    std::unordered_map<std::uint64_t, Standing> flows;
    std::map<Fate, Matches> matches;
    std::map<RuleId, Cutoff> cutoffs;
    std::vector<std::pair<const CounterRow*, Cutoff>> limits;  // in the order of their first hits
    std::unordered_map<std::uint64_t, Limits> limits_by_flow;
    ProtocolSet protocols;           // those that occurred
    bool protocol_occurred = false;  // the rule's
};

}  // namespace hornbill::explain
