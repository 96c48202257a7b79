#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "base/milestone.h"
#include "engine/reader.h"
#include "engine/threading.h"
#include "engine/worker.h"
#include "output/log_writer.h"

namespace hornbill {

// Wires a reader, the workers and the writer together, around a ring of batches.
class Pipeline {
public:
    Pipeline(const Blueprint& blueprint, const Threading& threading, Source& source,
             LogWriter& logs);

    // Returns the final counters once all is written. If a stage has thrown, the others finish
    // what has been read, and then this throws it.
    Stats run();
    // Ends the input early. For any thread.
    void stop() { reader_.stop(); }

private:
    void read_all();
    void work_all(std::size_t worker);
    void write_all();

    // Each does the batch of this number, and says whether another follows.
    bool read(std::uint64_t number);
    bool work(std::uint64_t number, std::size_t worker);
    bool write(std::uint64_t number);

    void write_stats(const Stats& of_reader, const std::vector<Stats>& of_workers);
    // Runs a stage's step. Returns false, having stopped the input, if it throws.
    template <typename Step>
    bool attempt(Step step);
    Batch& batch_of(std::uint64_t number) { return *ring_[number % ring_.size()]; }

    const Blueprint& blueprint_;
    Threading threading_;
    LogWriter& logs_;
    SharedState shared_;
    Reader reader_;
    std::vector<std::unique_ptr<Worker>> workers_;  // null after a failure
    std::vector<std::unique_ptr<Batch>> ring_;

    // How many batches each stage has finished.
    Milestone filled_;
    std::vector<Milestone> worked_;
    Milestone written_;

    StatsReport report_;
    bool can_write_ = true;
    std::mutex failure_mutex_;
    std::exception_ptr failure_;
};

}  // namespace hornbill
