#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "base/milestone.h"
#include "engine/crew.h"
#include "engine/reader.h"
#include "engine/thread_meter.h"
#include "engine/worker.h"
#include "output/log_writer.h"

namespace hornbill {

// Wires a reader, the workers and the writer together, around a ring of batches. Every thread
// waits for a batch, does its share of it, and hands it on.
class Pipeline {
public:
    Pipeline(const Blueprint& blueprint, Crew& crew, Source& source, LogWriter& logs);

    // Returns the final counters once all is written. If a stage has thrown, the others finish
    // what has been read, and then this throws it.
    Stats run();
    // Ends the input early. For any thread.
    void stop() { reader_.stop(); }

    // Of the thread at this position in the layout, up to its latest batch.
    ThreadUsage usage(std::size_t thread) const { return meters_[thread].usage(); }

private:
    void run_thread(const ThreadPlan& plan, ThreadMeter& meter);
    void wait_for_batch(Role role, std::uint64_t number);
    void do_share(const ThreadPlan& plan, Batch& batch, ThreadMeter& meter);
    Milestone& progress_of(const ThreadPlan& plan);

    void read(Batch& batch);
    void decode_all(Batch& batch) const;
    void work(Batch& batch, std::size_t worker);
    void write_stats(const Batch& batch);
    void note_threads(const Batch& batch);
    // Runs a stage's step. Returns false, having stopped the input, if it throws.
    template <typename Step>
    bool attempt(Step step);

    const Blueprint& blueprint_;
    Crew& crew_;
    const Layout& layout_;
    LogWriter& logs_;
    SharedState shared_;
    Reader reader_;
    std::vector<std::unique_ptr<Worker>> workers_;  // null after a failure
    std::vector<std::unique_ptr<Batch>> ring_;

    // How many batches each stage has finished.
    Milestone filled_, decoded_;
    std::vector<Milestone> worked_;
    Milestone written_;

    std::vector<ThreadMeter> meters_;
    StatsReport report_;
    bool can_write_ = true;
    std::mutex failure_mutex_;
    std::exception_ptr failure_;
};

}  // namespace hornbill
