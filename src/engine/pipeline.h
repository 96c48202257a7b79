#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/milestone.h"
#include "capture/live/rejecter.h"
#include "detect/deferred_thresholds.h"
#include "engine/counter_collector.h"
#include "engine/reader.h"
#include "output/log_writer.h"
#include "output/run_totals.h"
#include "threads/projection.h"
#include "threads/thread_group.h"
#include "worker/worker.h"

namespace hornbill {

// Wires a reader, the workers and the writer together, around a ring of batches. Each thread is a
// stage: it waits for a batch, takes its steps with it, and hands it on. In `workers` mode each
// worker has a source and a ring of its own.
class Pipeline {
public:
    struct Parts {
        const Settings& settings;
        const Recogniser& recogniser;
        const Ruleset* rules;  // those that the workers start with
        const Layout& layout;
        Rejecter* rejecter;
        bool is_traced;
        std::function<void(const Stats&)> on_report;  // at each interval, from a busy thread
    };

    // It does not touch the logs before it runs.
    Pipeline(Parts parts, const std::vector<Source*>& sources, LogWriter& logs);

    // Returns once all is written. If a stage has thrown, the others finish what has been read, and
    // then this throws it. Without `threads`, the caller is the layout's only one.
    void run(ThreadGroup* threads, const std::function<void()>& on_start);
    // After it, even if it has thrown: the counters as they were last reported.
    Stats totals() const { return collector_.current_report(own_counters()).totals; }
    // After it. Empty unless the run tallies them.
    const AlertTally& alerts() const { return run_totals_.alerts(); }
    RuleProfile rule_profile() const;
    Projection project() const;

    // The rest is for any thread.

    // Ends the input early.
    void stop();
    // Returns once no worker uses the earlier rules any more.
    void adopt(const RuleIdMap& id_map);
    // Has every thread count anew.
    StatsReport survey();

    // Of the thread at this position in the layout, up to its latest batch.
    ThreadUsage usage(std::size_t thread) const { return meters_[thread].usage(); }

private:
    // A source with the batches that it fills.
    struct Circuit {
        Circuit(const Settings& settings, Source& from, const Reader::Table& table)
            : source{from}, reader{settings, from, table} {}

        Milestone requests_done;
        Source& source;
        Reader reader;
        std::vector<std::unique_ptr<Batch>> ring;
        std::uint64_t requests_begun = 0;
        bool is_closed = false;
        bool can_write = true;
    };

    struct Stage {
        const Circuit& circuit;
        std::function<void(std::uint64_t)> await;  // the batch with this number
        std::vector<std::function<void(Batch&)>> steps;
        Milestone& done;
    };

    Stage stage_of(const ThreadPlan& plan, ThreadMeter& meter);
    void run_thread(std::size_t thread);
    void await_room(std::uint64_t number);
    void await_workers(std::uint64_t number);

    void read(Circuit& circuit, Batch& batch);
    void decode_all(Batch& batch) const;
    void work(Batch& batch, std::size_t worker);
    void finish(Circuit& circuit, Batch& batch);
    void enforce(Circuit& circuit, Batch& batch);
    void report(std::size_t circuit, const Batch& batch);
    Stats own_counters() const;
    void run_request(const RuleIdMap* id_map);
    // Runs a stage's step. Returns false, having stopped the input, if it throws.
    template <typename Step>
    bool attempt(Step step);

    // How many batches each stage has finished.
    Milestone filled_, decoded_, finished_;
    std::vector<Milestone> worked_;

    const Parts parts_;
    const Settings& settings_ = parts_.settings;
    const Layout& layout_ = parts_.layout;
    LogWriter& logs_;
    SharedState shared_;
    DeferredThresholds deferred_;
    RunTotals run_totals_;
    std::deque<Circuit> circuits_;
    std::vector<std::unique_ptr<Worker>> workers_;  // null after a failure
    std::atomic<std::size_t> running_circuits_;

    // A request rides on the next batch of each circuit. There is one at a time.
    std::mutex request_mutex_;
    const RuleIdMap* id_map_ = nullptr;
    std::atomic<std::uint64_t> requests_{0};

    std::vector<ThreadMeter> meters_;
    std::vector<Trace> traces_;
    std::map<std::size_t, Stage> stages_;  // by the position of the thread
    CounterCollector collector_;
    std::atomic<std::uint64_t> unsent_rejections_{0};
    std::mutex failure_mutex_;
    std::exception_ptr failure_;
    std::atomic<bool> has_failed_{false};
};

}  // namespace hornbill
