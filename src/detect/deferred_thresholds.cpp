#include "detect/deferred_thresholds.h"

#include <algorithm>

#include "detect/alert_queue.h"

namespace hornbill {

void DeferredThresholds::decide(std::span<EventBuffer> workers) {
    if (std::ranges::none_of(workers, &EventBuffer::has_questions)) return;
    const std::scoped_lock lock{mutex_};
    for (merge_.start(workers, workers.front().question_lane()); !merge_.is_done();) {
        auto [worker, questions] = merge_.take();
        while (!questions.empty())
            workers[worker].answer(grants(take_object<PendingAlert>(questions)));
    }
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
    stats.add("host.memuse", tallies_.memory_held());
}

}  // namespace hornbill
