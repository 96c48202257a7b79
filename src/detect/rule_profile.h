#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace hornbill {

// What one rule has cost. A try is what happens once a prefilter or an index has named the rule.
struct RuleCost {
    RuleCost& operator+=(const RuleCost& other) {
        tries += other.tries;
        matches += other.matches;
        time += other.time;
        return *this;
    }

    std::uint64_t tries = 0, matches = 0;
    std::chrono::nanoseconds time{};
};

// By `RuleId`. It is empty unless `--profile-rules` asks for it.
using RuleProfile = std::vector<RuleCost>;

// Adds the time until its end to a rule's cost.
class TimedTry {
public:
    explicit TimedTry(RuleCost& cost) : cost_{cost} { ++cost.tries; }
    TimedTry(const TimedTry&) = delete;
    TimedTry& operator=(const TimedTry&) = delete;
    ~TimedTry() { cost_.time += Clock::now() - start_; }

private:
    using Clock = std::chrono::steady_clock;

    RuleCost& cost_;
    Clock::time_point start_ = Clock::now();
};

}  // namespace hornbill
