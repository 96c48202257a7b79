// What a run can say of its traffic as a whole, beyond the counters of its parts.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <span>
#include <string>

#include "base/stats.h"
#include "detect/findings.h"
#include "flow/flow.h"
#include "order/merge.h"
#include "output/frequent.h"
#include "rules/rule.h"

namespace hornbill {

struct AlertTally {
    struct Signature {
        std::uint32_t priority, sid, gid;
        std::string_view message;  // it lasts as long as the rule and the `RunTotals`

        auto operator<=>(const Signature&) const = default;
    };

    std::map<std::uint32_t, std::uint64_t> by_priority;
    std::map<Signature, std::uint64_t> by_signature;
    Frequent<Address> hosts{4096};
};

// Workers leave notes in a lane of their event buffers, and this reads those in the one total
// order, so that its bounded tables come out the same with any number of workers. For any thread.
class RunTotals {
public:
    struct Note {
        const RuleLabel* rule;  // null for a half
        Endpoints ends;
        Vlans vlans;
        std::size_t message_size = 0;  // of the alert's own, which follows
    };

    // The rule must outlive this.
    static void note_alert(ByteBuffer& lane, const Alert& alert, const Endpoints& ends);
    // For a connection of which only one direction was seen.
    static void note_half(ByteBuffer& lane, const Flow& flow);

    explicit RunTotals(std::size_t lane) : lane_{lane} {}

    // For one batch, after the deferred thresholds.
    void take(std::span<const EventBuffer> workers);
    void report(Stats& stats) const;
    // Once the run has ended.
    const AlertTally& alerts() const { return alerts_; }

private:
    void count_alert(const Note& note, Bytes own_message);
    void count_half(const Note& note);

    std::size_t lane_;
    mutable std::mutex mutex_;
    Merge merge_;
    AlertTally alerts_;
    std::set<std::string> own_messages_;
    std::vector<Note> lone_halves_;  // by a hash of their ends; a later one takes the place
    std::uint64_t halves_ = 0, pairs_across_vlans_ = 0;
};

}  // namespace hornbill
