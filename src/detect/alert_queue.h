#pragma once

#include "detect/findings.h"
#include "detect/host_state.h"

namespace hornbill {

class Witness;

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
    // A witness hears every judgement, so none is left to a referee then.
    AlertQueue(std::size_t most_alerts, bool ips, bool has_referee, HostState& hosts,
               DetectCounters& counters, Witness* witness)
        : most_alerts_{most_alerts},
          ips_{ips},
          has_referee_{has_referee && witness == nullptr},
          hosts_{hosts},
          counters_{counters},
          witness_{witness} {}

    // Leaves the alerts that are to be logged, and adds to the subject's verdict.
    void settle(Findings& findings, Subject& subject, FlowNotes* notes);
    // Whether an earlier alert has tagged the packet's flow or, if `hosts_too`, one of its hosts.
    bool is_tagged(const Subject& subject, FlowNotes* notes, bool hosts_too);

private:
    Judgement judge(Alert& alert, const Subject& subject, FlowNotes* notes);
    bool leaves_to_referee(const Rule& rule) const;
    void keep_within_cap(Findings& findings, Subject& subject);
    void act(const Alert& alert, Findings& findings, Subject& subject) const;
    void start_tags(const Rule& rule, const Subject& subject, FlowNotes* notes);

    std::size_t most_alerts_;
    bool ips_;
    bool has_referee_;
    HostState& hosts_;
    DetectCounters& counters_;
    Witness* witness_;
};

}  // namespace hornbill
