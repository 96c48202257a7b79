#include "output/referee.h"

#include "detect/alert_queue.h"

namespace hornbill {

void Referee::decide(std::span<EventBuffer> workers) {
    if (std::ranges::all_of(workers, [](EventBuffer& each) { return each.petitions().empty(); }))
        return;
    const std::scoped_lock lock{mutex_};
    petitions_.clear();
    for (EventBuffer& worker : workers)
        for (Petition& petition : worker.petitions()) petitions_.push_back(&petition);
    // Those of one position are of one worker, and so in order by address.
    std::ranges::sort(petitions_, {},
                      [](Petition* petition) { return std::pair{petition->position, petition}; });
    for (Petition* petition : petitions_) petition->granted = grants(*petition);
    for (EventBuffer& worker : workers) worker.strike_out();
}

bool Referee::grants(const Petition& petition) {
    if (petition.kind == Petition::Kind::has_alerted)
        return alerted_flows_.erase(*petition.flow) > 0;
    if (petition.kind == Petition::Kind::first_alert) alerts_of_packet_ = 0;
    if (petition.threshold && !passes(*petition.threshold)) {
        ++counters_["detect.alerts_suppressed"];
        return false;
    }
    if (++alerts_of_packet_ > most_alerts_) {
        ++counters_["detect.alert_queue_overflow"];
        return false;
    }
    ++counters_["detect.alert"];
    if (petition.flow) alerted_flows_.insert(*petition.flow);
    return true;
}

bool Referee::passes(const PendingThreshold& pending) {
    Tally forgotten;
    Tally* tally = tallies_.keep(pending.lease);
    if (tally == nullptr) ++counters_["unseen.state_memcap"];
    Action unchanged = Action::alert;
    return count_towards(pending.threshold, tally != nullptr ? *tally : forgotten, pending.time,
                         unchanged) == Judgement::alert;
}

void Referee::report(Stats& stats) const {
    const std::scoped_lock lock{mutex_};
    counters_.report(stats);
}

}  // namespace hornbill
