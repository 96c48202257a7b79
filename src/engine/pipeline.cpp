#include "engine/pipeline.h"

#include <thread>

namespace hornbill {
namespace {

// Enough for workers to drift apart for a while, and few enough to stay in the shared cache.
constexpr std::size_t batches_in_flight = 32;

Time wall_clock() { return std::chrono::floor<Microseconds>(std::chrono::system_clock::now()); }

}  // namespace

Pipeline::Pipeline(const Blueprint& blueprint, const Threading& threading, Source& source,
                   LogWriter& logs)
    : blueprint_{blueprint},
      threading_{threading},
      logs_{logs},
      shared_{blueprint.config, threading.workers, threading.steer_by_pair},
      reader_{blueprint, source, threading.steer_by_pair},
      worked_(threading.workers) {
    report_.rules_loaded_at = wall_clock();
    for (std::size_t index = 0; index < threading.workers; ++index)
        workers_.push_back(std::make_unique<Worker>(blueprint, shared_, index, threading.workers));
    while (ring_.size() < (threading.mode == RunMode::single ? 1 : batches_in_flight))
        ring_.push_back(std::make_unique<Batch>(threading.workers, blueprint.outputs.logs.size()));
}

Stats Pipeline::run() {
    if (threading_.mode == RunMode::single) {
        bool more = true;
        for (std::uint64_t number = 0; more; ++number) {
            read(number);
            work(number, 0);
            more = write(number);
        }
    } else {
        std::vector<std::jthread> threads;
        for (std::size_t worker = 0; worker < workers_.size(); ++worker)
            threads.emplace_back([this, worker] { work_all(worker); });
        threads.emplace_back([this] { write_all(); });
        read_all();
    }
    if (failure_) std::rethrow_exception(failure_);
    return report_.totals;
}

template <typename Step>
bool Pipeline::attempt(Step step) {
    try {
        step();
        return true;
    } catch (...) {
        const std::scoped_lock lock{failure_mutex_};
        if (!failure_) failure_ = std::current_exception();
        stop();
        return false;
    }
}

void Pipeline::read_all() {
    for (std::uint64_t number = 0;; ++number) {
        // With the ring full, it sleeps until a quarter is free rather than wake for every batch.
        if (written_.value() + ring_.size() <= number)
            written_.wait_for(number - (ring_.size() * 3 / 4));
        const bool more = read(number);
        filled_.reach(number + 1);
        if (!more) return;
    }
}

void Pipeline::work_all(std::size_t worker) {
    for (std::uint64_t number = 0;; ++number) {
        filled_.wait_for(number + 1);
        const bool more = work(number, worker);
        worked_[worker].reach(number + 1);
        if (!more) return;
    }
}

void Pipeline::write_all() {
    for (std::uint64_t number = 0;; ++number) {
        for (Milestone& worked : worked_) worked.wait_for(number + 1);
        const bool more = write(number);
        written_.reach(number + 1);
        if (!more) return;
    }
}

bool Pipeline::read(std::uint64_t number) {
    Batch& batch = batch_of(number);
    // After a failed read, the second try closes the flows.
    if (!attempt([&] { reader_.fill(batch); })) reader_.fill(batch);
    return !batch.is_last;
}

bool Pipeline::work(std::uint64_t number, std::size_t worker) {
    Batch& batch = batch_of(number);
    batch.events[worker].clear();
    if (workers_[worker] && !attempt([&] { workers_[worker]->work(batch); }))
        workers_[worker].reset();
    shared_.gate.rest(worker, batch.next_step);
    return !batch.is_last;
}

bool Pipeline::write(std::uint64_t number) {
    const Batch& batch = batch_of(number);
    can_write_ = can_write_ && attempt([&] {
                     logs_.write(batch.events);
                     if (batch.reader_stats) write_stats(*batch.reader_stats, batch.stats);
                 });
    return !batch.is_last;
}

void Pipeline::write_stats(const Stats& of_reader, const std::vector<Stats>& of_workers) {
    report_.previous = std::exchange(report_.totals, of_reader);
    for (const Stats& stats : of_workers) report_.totals.merge(stats);
    if (const Ruleset* ruleset = blueprint_.ruleset()) {
        report_.totals.add("detect.rules_loaded", ruleset->loaded().loaded);
        report_.totals.add("detect.rules_failed", ruleset->loaded().failed);
        report_.totals.add("detect.rules_skipped", ruleset->loaded().skipped);
    }
    report_.now = wall_clock();
    report_.uptime = std::chrono::floor<Seconds>(report_.now - report_.rules_loaded_at);
    logs_.write(report_);
}

}  // namespace hornbill
