#pragma once

#include "detect/findings.h"
#include "detect/host_state.h"

namespace hornbill {

// Decides what becomes of a packet's matches, in the rules' order: thresholds, `pass`, the cap on
// alerts, and tags.
class AlertQueue {
public:
    AlertQueue(std::size_t most_alerts, HostState& hosts, DetectCounters& counters)
        : most_alerts_{most_alerts}, hosts_{hosts}, counters_{counters} {}

    // Leaves the alerts that are to be logged.
    void settle(std::vector<Alert>& alerts, const Subject& subject, FlowNotes* notes);
    // Whether an earlier alert has tagged the packet's flow or, if `hosts_too`, one of its hosts.
    bool is_tagged(const Subject& subject, FlowNotes* notes, bool hosts_too);

private:
    enum class Verdict : std::uint8_t {
        alert,
        silent,  // the rule's action applies, without an alert
        none,
    };

    Verdict judge(Alert& alert, const Subject& subject, FlowNotes* notes);
    static Verdict count(const Threshold& threshold, Tally& tally, Time now, Alert& alert);
    void start_tags(const Rule& rule, const Subject& subject, FlowNotes* notes);

    std::size_t most_alerts_;
    HostState& hosts_;
    DetectCounters& counters_;
};

}  // namespace hornbill
