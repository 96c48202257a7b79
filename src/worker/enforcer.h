#pragma once

#include "base/stats.h"
#include "flow/settings.h"
#include "worker/tracked_flow.h"

namespace hornbill {

// One worker's part in verdicts besides the rules: it applies the exception policies, and counts.
class Enforcer {
public:
    explicit Enforcer(const FlowSettings& settings) : settings_{settings} {}

    // Returns the policy that was applied.
    Policy apply(Exception exception, TrackedFlow& flow, Verdict& verdict);
    // For a packet that has no flow.
    Policy apply(Exception exception, Verdict& verdict);
    // Once for each packet, when its verdict is final.
    void count(const Verdict& verdict);

    void report(Stats& stats) const;

private:
    const FlowSettings& settings_;
    PerException<std::uint64_t> exceptions_{};
    std::array<std::uint64_t, drop_reason_names.size()> drops_{};
    std::uint64_t accepted_ = 0, blocked_ = 0, rejected_ = 0, replaced_ = 0;
};

}  // namespace hornbill
