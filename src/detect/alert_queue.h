#pragma once

#include "detect/findings.h"
#include "detect/host_state.h"

namespace hornbill {

// Decides what becomes of a packet's matches, in the rules' order: thresholds, actions, the cap on
// alerts, and tags.
class AlertQueue {
public:
    AlertQueue(std::size_t most_alerts, bool ips, HostState& hosts, DetectCounters& counters)
        : most_alerts_{most_alerts}, ips_{ips}, hosts_{hosts}, counters_{counters} {}

    // Leaves the alerts that are to be logged, and adds to the subject's verdict.
    void settle(Findings& findings, Subject& subject, FlowNotes* notes);
    // Whether an earlier alert has tagged the packet's flow or, if `hosts_too`, one of its hosts.
    bool is_tagged(const Subject& subject, FlowNotes* notes, bool hosts_too);

private:
    enum class Judgement : std::uint8_t {
        alert,
        silent,  // the rule's action applies, without an alert
        none,
    };

    Judgement judge(Alert& alert, const Subject& subject, FlowNotes* notes);
    static Judgement count(const Threshold& threshold, Tally& tally, Time now, Alert& alert);
    void act(const Alert& alert, Findings& findings, Subject& subject) const;
    void start_tags(const Rule& rule, const Subject& subject, FlowNotes* notes);

    std::size_t most_alerts_;
    bool ips_;
    HostState& hosts_;
    DetectCounters& counters_;
};

}  // namespace hornbill
