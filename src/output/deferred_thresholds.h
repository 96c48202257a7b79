#pragma once

#include <mutex>
#include <span>
#include <unordered_set>

#include "output/event_buffer.h"

namespace hornbill {

// Decides the thresholds that count across flows and only silence alerts. A worker does not wait at
// the gate for those: it writes the alert, as pending, and the writer strikes out what should
// not be there before the logs get it. For any thread.
class DeferredThresholds {
public:
    DeferredThresholds(std::size_t memcap, std::size_t most_alerts)
        : tallies_{memcap}, most_alerts_{most_alerts} {}

    // For one batch.
    void decide(std::span<EventBuffer> workers);
    void report(Stats& stats) const;

private:
    bool grants(const PendingAlert& pending_alert);
    bool passes(const PendingThreshold& pending);

    mutable std::mutex mutex_;
    TallyTable tallies_;
    std::size_t most_alerts_;
    std::size_t alerts_of_packet_ = 0;
    std::vector<PendingAlert*> pending_alerts_;
    Pool pool_;
    std::pmr::unordered_set<std::uint64_t> alerted_flows_{&pool_};
    DetectCounters counters_;
};

}  // namespace hornbill
