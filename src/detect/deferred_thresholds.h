#pragma once

#include <mutex>
#include <span>
#include <unordered_set>

#include "detect/findings.h"
#include "order/merge.h"

namespace hornbill {

// A worker's question about an alert that a deferred threshold decides on.
struct PendingAlert {
    enum class Kind : std::uint8_t {
        first_alert,  // of a packet: is it to be logged?
        further_alert,
        has_alerted,  // at a flow's end: was any of its alerts?
    };

    Kind kind;
    std::optional<std::uint64_t> flow;
    std::optional<PendingThreshold> threshold{};
};

// Decides the thresholds that count across flows and only silence alerts. A worker does not wait at
// the gate for those: it writes the alert, as pending, and the writer strikes out what should
// not be there before the logs get it. For any thread.
class DeferredThresholds {
public:
    DeferredThresholds(std::size_t memcap, std::size_t most_alerts)
        : tallies_{memcap}, most_alerts_{most_alerts} {}

    // Answers the questions of one batch.
    void decide(std::span<EventBuffer> workers);
    void report(Stats& stats) const;

private:
    bool grants(const PendingAlert& pending_alert);
    bool passes(const PendingThreshold& pending);

    mutable std::mutex mutex_;
    TallyTable tallies_;
    std::size_t most_alerts_;
    std::size_t alerts_of_packet_ = 0;
    Merge merge_;
    Pool pool_;
    std::pmr::unordered_set<std::uint64_t> alerted_flows_{&pool_};
    DetectCounters counters_;
};

}  // namespace hornbill
