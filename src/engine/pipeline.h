#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "capture/live/rejecter.h"
#include "detect/deferred_thresholds.h"
#include "engine/counter_collector.h"
#include "engine/exchange.h"
#include "engine/key_feed.h"
#include "engine/reader.h"
#include "engine/ring.h"
#include "output/log_writer.h"
#include "output/run_totals.h"
#include "threads/projection.h"
#include "threads/thread_group.h"
#include "worker/worker.h"

namespace hornbill {

// Takes batches from the sources through the workers to the logs. pipeline.cpp has the steps, and
// pipeline_threads.cpp says which thread takes them in each run mode, and when.
class Pipeline {
public:
    struct Parts {
        const Settings& settings;
        const Recogniser& recogniser;
        const Ruleset* rules;  // those that the workers start with
        const Layout& layout;
        MemoryBudget& budget;
        KeyFeed& key_feed;
        Rejecter* rejecter;
        bool is_traced;
        std::function<void(const Stats&)> on_report;  // at each interval, from a busy thread
    };

    // It does not touch the logs before it runs.
    Pipeline(Parts parts, const std::vector<Source*>& sources, LogWriter& logs);

    // Returns once all is written. If a step has thrown, what has been read is finished, and then
    // this throws it. Without `threads`, the caller is the layout's only one.
    void run(ThreadGroup* threads, const std::function<void()>& on_start);
    // After it, even if it has thrown: the counters as they were last reported.
    Stats totals() const { return collector_.current_report(own_counters(), false).totals; }
    // After it. Empty unless the run tallies them.
    const AlertTally& alerts() const { return run_totals_.alerts(); }
    RuleProfile rule_profile() const;
    Projection project(std::size_t cores) const;

    // The rest is for any thread.

    // Ends the input early.
    void stop();
    // Returns once no worker uses the earlier rules any more.
    void adopt(const RuleIdMap& id_map);
    // Has every thread count anew.
    StatsReport survey();
    // Returns once the workers have run it, or have ended.
    void send(const Errand& errand) { run_request(nullptr, &errand); }

    // Of the thread at this position in the layout, up to its latest batch.
    ThreadUsage usage(std::size_t thread) const { return meters_[thread].usage(); }

private:
    // A source, with what belongs to its batches.
    struct Circuit {
        Circuit(const Settings& settings, Source& from, const Dealer::Table& table, Cap& fragments)
            : source{from}, reader{settings, from, table, fragments} {}

        Milestone requests_done;
        Source& source;
        Reader reader;
        std::uint64_t requests_begun = 0;
        std::atomic<bool> can_write{true};
    };

    struct Thread {
        std::size_t index;  // among those of its role
        ThreadMeter& meter;
        Trace& trace;
    };

    // What a thread needs to read batches.
    struct Reading {
        std::optional<Dealer> dealer;
        std::vector<Ring::Call> calls;
        bool is_flowing = true;  // or the next read may have to wait, as for a pipe
    };

    // The reader's and the writer's steps, where the workers stand in for those.
    struct Chores {
        explicit Chores(std::size_t lanes) : merged{lanes} {}

        Milestone changed;     // whenever there may be a batch to inspect, read or write
        Milestone for_writer;  // the batches up to here need the writer's own thread
        std::atomic<std::uint64_t> changes{0}, next_to_read{0};
        std::mutex writing;
        std::uint64_t next_to_write = 0;
        EventBuffer merged;
    };

    // pipeline_threads.cpp
    void make_ring();
    void run_thread(std::size_t position);
    void run_alone(const Thread& thread);
    void run_reader(const Thread& thread);
    void run_decoder(const Thread& thread);
    void run_worker(const Thread& thread);
    void run_writer(const Thread& thread);
    Reading prepare_reading();
    void read_batch(std::uint64_t number, Reading& reading, const Thread& thread,
                    ThreadMeter& readers_meter);
    void write_batch(std::uint64_t number, EventBuffer& merged, const Thread& thread,
                     ThreadMeter& writers_meter);
    // Returns whether it was the last.
    bool work_on_next_batch(const Thread& thread);
    void await_room(std::uint64_t number, Trace& trace);
    void hand_to_workers(Turns& turns, std::uint64_t number, std::vector<Ring::Call>& calls,
                         Trace& trace);

    // pipeline_chores.cpp
    void run_standby_reader(const Thread& thread);
    void run_standby_writer(const Thread& thread);
    void run_worker_with_chores(const Thread& thread);
    bool try_to_read(const Thread& thread, Reading& reading);
    bool try_to_write(const Thread& thread);
    void note_change(Trace& trace);

    // pipeline_peers.cpp
    class Peer;
    void run_peer(const Thread& thread);

    // pipeline.cpp
    // In the layout.
    std::size_t position_of(Role role, std::size_t index) const;
    void make_worker(const Thread& thread, Worker::Pause pause);
    void sequence(Circuit& circuit, Batch& batch);
    void decode_all(Batch& batch) const;
    void work(Batch& batch, std::size_t worker);
    void count(Batch& batch, std::size_t worker);
    void enforce(Circuit& circuit, Batch& batch);
    void decide(Circuit& circuit, std::span<EventBuffer> events);
    // Into `merged`, or if only one buffer has text, in place. Returns where the text is.
    EventBuffer& merge(Circuit& circuit, std::span<EventBuffer> events, EventBuffer& merged);
    // Empties the buffer.
    void write(Circuit& circuit, EventBuffer& events);
    // Those three, for a worker that writes its own events.
    void write_own(Circuit& circuit, Batch& batch, std::size_t worker);
    void conclude(std::size_t circuit, Batch& batch);
    Stats own_counters() const;
    void run_request(const RuleIdMap* id_map, const Errand* errand = nullptr);

    // Runs a step. Returns false, having stopped the input, if it throws.
    template <typename Step>
    bool attempt(Step step) try {
        step();
        return true;
    } catch (...) {
        note_failure();
        return false;
    }
    // After one of these has failed, the logs get nothing more.
    template <typename Step>
    void for_the_logs(Circuit& circuit, Step step) {
        if (circuit.can_write && !attempt(step)) circuit.can_write = false;
    }
    void note_failure();

    const Parts parts_;
    const Settings& settings_ = parts_.settings;
    const Layout& layout_ = parts_.layout;
    LogWriter& logs_;
    SharedState shared_;
    DeferredThresholds deferred_;
    RunTotals run_totals_;
    std::deque<Circuit> circuits_;
    std::atomic<std::size_t> running_circuits_;
    std::unique_ptr<Ring> ring_;                    // unless the workers read
    std::unique_ptr<Exchange> exchange_;            // if several do
    std::unique_ptr<Chores> chores_;                // if they stand in
    std::vector<std::unique_ptr<Worker>> workers_;  // null after a failure

    // A request rides on the next batch of each circuit. There is one at a time.
    std::mutex request_mutex_;
    const RuleIdMap* id_map_ = nullptr;
    const Errand* errand_ = nullptr;
    std::atomic<std::uint64_t> requests_{0};

    std::vector<ThreadMeter> meters_;
    std::vector<Trace> traces_;
    CounterCollector collector_;
    std::atomic<std::uint64_t> unsent_rejections_{0};
    std::mutex failure_mutex_;
    std::exception_ptr failure_;
    std::atomic<bool> has_failed_{false};
};

}  // namespace hornbill
