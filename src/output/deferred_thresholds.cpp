#include "output/deferred_thresholds.h"

#include "detect/alert_queue.h"

namespace hornbill {

void DeferredThresholds::decide(std::span<EventBuffer> workers) {
    if (std::ranges::all_of(workers,
                            [](EventBuffer& each) { return each.pending_alerts().empty(); }))
        return;
    const std::scoped_lock lock{mutex_};
    pending_alerts_.clear();
    for (EventBuffer& worker : workers)
        for (PendingAlert& pending_alert : worker.pending_alerts())
            pending_alerts_.push_back(&pending_alert);
    // Those of one position are of one worker, and so in order by address.
    std::ranges::sort(pending_alerts_, {}, [](PendingAlert* pending_alert) {
        return std::pair{pending_alert->position, pending_alert};
    });
    for (PendingAlert* pending_alert : pending_alerts_)
        pending_alert->granted = grants(*pending_alert);
    for (EventBuffer& worker : workers) worker.strike_out();
}

bool DeferredThresholds::grants(const PendingAlert& pending_alert) {
    if (pending_alert.kind == PendingAlert::Kind::has_alerted)
        return alerted_flows_.erase(*pending_alert.flow) > 0;
    if (pending_alert.kind == PendingAlert::Kind::first_alert) alerts_of_packet_ = 0;
    if (pending_alert.threshold && !passes(*pending_alert.threshold)) {
        ++counters_["detect.alerts_suppressed"];
        return false;
    }
    if (++alerts_of_packet_ > most_alerts_) {
        ++counters_["detect.alert_queue_overflow"];
        return false;
    }
    ++counters_["detect.alert"];
    if (pending_alert.flow) alerted_flows_.insert(*pending_alert.flow);
    return true;
}

bool DeferredThresholds::passes(const PendingThreshold& pending) {
    Tally forgotten;
    Tally* tally = tallies_.keep(pending.lease);
    if (tally == nullptr) ++counters_["unseen.state_memcap"];
    Action unchanged = Action::alert;
    return count_towards(pending.threshold, tally != nullptr ? *tally : forgotten, pending.time,
                         unchanged) == Judgement::alert;
}

void DeferredThresholds::report(Stats& stats) const {
    const std::scoped_lock lock{mutex_};
    counters_.report(stats);
}

}  // namespace hornbill
