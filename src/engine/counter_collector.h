#pragma once

#include <mutex>
#include <span>

#include "detect/ruleset.h"
#include "output/stats_record.h"
#include "threads/layout.h"
#include "threads/thread_meter.h"
#include "worker/batch.h"

namespace hornbill {

// The latest counters of each reader and worker, and the reports that they add up to. For any
// thread.
class CounterCollector {
public:
    // There is a meter for each thread of the layout.
    CounterCollector(const Layout& layout, std::span<const ThreadMeter> meters,
                     std::size_t readers);

    void note_rules(const Ruleset* ruleset);
    // Takes the counters of a batch that has them. Returns whether the logs are due a report,
    // which is when every reader has had its interval.
    bool post(std::size_t reader, Batch& batch);

    // The `others` are those of the whole run, which a thread that writes has as its own.

    // For the logs. Its deltas count from the one before it.
    StatsReport next_report(const Stats& others, bool by_thread);
    // For anyone else.
    StatsReport current_report(const Stats& others, bool by_thread) const;

private:
    struct ReaderScore {
        Stats counters;
        bool is_due = false, has_ended = false;
    };

    StatsReport add_up(const Stats& others, bool by_thread) const;

    const Layout& layout_;
    std::span<const ThreadMeter> meters_;
    const Time started_at_;

    mutable std::mutex mutex_;
    std::vector<ReaderScore> readers_;
    std::vector<Stats> workers_;
    Stats rules_;
    Time rules_loaded_at_;
    StatsReport logged_;
};

}  // namespace hornbill
