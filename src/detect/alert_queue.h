#pragma once

#include "detect/findings.h"
#include "detect/host_state.h"

namespace hornbill {

class MatchObserver;

enum class Judgement : std::uint8_t {
    alert,
    silent,  // the rule's action applies, without an alert
    none,
};

// Counts a match. A rate filter may change its action.
Judgement count_towards(const Threshold& threshold, Tally& tally, Time now, Action& action);

// By a `suppress` line that names addresses.
bool is_suppressed(const Rule& rule, const Endpoints& ends);

// Decides what becomes of a packet's matches, in the rules' order: thresholds, actions, the cap on
// alerts, and tags.
class AlertQueue {
public:
    // An observer hears every judgement, so none is deferred then.
    AlertQueue(std::size_t most_alerts, bool ips, bool defers_thresholds, HostState& hosts,
               DetectCounters& counters, MatchObserver* observer)
        : most_alerts_{most_alerts},
          ips_{ips},
          defers_thresholds_{defers_thresholds && observer == nullptr},
          hosts_{hosts},
          counters_{counters},
          observer_{observer} {}

    // Leaves the alerts that are to be logged, and adds to the packet's verdict.
    void settle(Findings& findings, PacketContext& context, FlowNotes* notes);
    // Whether an earlier alert has tagged the packet's flow or, if `hosts_too`, one of its hosts.
    bool is_tagged(const PacketContext& context, FlowNotes* notes, bool hosts_too);

private:
    Judgement judge(Alert& alert, const PacketContext& context, FlowNotes* notes);
    Judgement count(const Threshold& threshold, std::uint64_t owner, const Packet& packet,
                    FlowNotes* notes, Action& action);
    bool is_deferred(const Rule& rule) const;
    void keep_within_cap(Findings& findings, PacketContext& context);
    void act(const Alert& alert, Findings& findings, PacketContext& context) const;
    void start_tags(const Rule& rule, const PacketContext& context, FlowNotes* notes);

    std::size_t most_alerts_;
    bool ips_;
    bool defers_thresholds_;
    HostState& hosts_;
    DetectCounters& counters_;
    MatchObserver* observer_;
};

}  // namespace hornbill
