#include "engine/pipeline.h"

namespace hornbill {
namespace {

// Enough for workers to drift apart for a while, and few enough to stay in the shared cache.
constexpr std::size_t batches_in_flight = 32;

Time wall_clock() { return std::chrono::floor<Microseconds>(std::chrono::system_clock::now()); }

void add_usage(Stats& stats, const ThreadUsage& usage) {
    const auto milliseconds = [](std::chrono::nanoseconds time) {
        return static_cast<std::uint64_t>(time / std::chrono::milliseconds{1});
    };
    stats.add("thread.packets", usage.packets);
    stats.add("thread.busy_ms", milliseconds(usage.busy));
    stats.add("thread.waiting_ms", milliseconds(usage.waiting));
}

}  // namespace

Pipeline::Pipeline(const Blueprint& blueprint, Crew& crew, Source& source, LogWriter& logs)
    : blueprint_{blueprint},
      crew_{crew},
      layout_{crew.layout()},
      logs_{logs},
      shared_{blueprint.config, layout_.count(Role::worker), layout_.steer_by_pair},
      reader_{blueprint, source, layout_.steer_by_pair},
      workers_(layout_.count(Role::worker)),
      worked_(workers_.size()),
      meters_(layout_.threads.size()) {
    report_.rules_loaded_at = wall_clock();
    while (ring_.size() < (layout_.mode == RunMode::single ? 1 : batches_in_flight))
        ring_.push_back(std::make_unique<Batch>(workers_.size(), blueprint.outputs.logs.size()));
}

Stats Pipeline::run() {
    crew_.run([this](std::size_t thread) { run_thread(layout_.threads[thread], meters_[thread]); });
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

void Pipeline::run_thread(const ThreadPlan& plan, ThreadMeter& meter) {
    meter.start();
    // Made by its own thread, a worker gets memory on that thread's NUMA node.
    if (plan.role == Role::worker)
        attempt([&] {
            workers_[plan.index] =
                std::make_unique<Worker>(blueprint_, shared_, plan.index, workers_.size());
        });
    for (std::uint64_t number = 0;; ++number) {
        wait_for_batch(plan.role, number);
        Batch& batch = *ring_[number % ring_.size()];
        do_share(plan, batch, meter);
        const bool was_last = batch.is_last;  // once handed on, the batch may be filled again
        progress_of(plan).reach(number + 1);
        if (was_last) return;
    }
}

void Pipeline::wait_for_batch(Role role, std::uint64_t number) {
    if (layout_.mode == RunMode::single) return;
    if (role == Role::receive) {
        // With the ring full, it sleeps until a quarter is free rather than wake for every batch.
        if (written_.value() + ring_.size() <= number)
            written_.wait_for(number - (ring_.size() * 3 / 4));
    } else if (role == Role::output) {
        for (Milestone& worked : worked_) worked.wait_for(number + 1);
    } else {
        const bool after_decode = role == Role::worker && layout_.mode == RunMode::auto_decode;
        (after_decode ? decoded_ : filled_).wait_for(number + 1);
    }
}

void Pipeline::do_share(const ThreadPlan& plan, Batch& batch, ThreadMeter& meter) {
    const bool alone = layout_.mode == RunMode::single;
    if (plan.role == Role::receive || alone) read(batch);
    if (plan.role == Role::decode) attempt([&] { decode_all(batch); });
    if (plan.role == Role::worker) work(batch, plan.index);
    const bool writes = plan.role == Role::output || alone;
    if (writes) can_write_ = can_write_ && attempt([&] { logs_.write(batch.events); });
    meter.record(plan.role == Role::worker ? batch.items[plan.index].size()
                                           : batch.block.packets.size());
    if (writes && batch.reader_stats)
        can_write_ = can_write_ && attempt([&] { write_stats(batch); });
}

Milestone& Pipeline::progress_of(const ThreadPlan& plan) {
    switch (plan.role) {
        case Role::receive: return filled_;
        case Role::decode: return decoded_;
        case Role::worker: return worked_[plan.index];
        default: return written_;
    }
}

void Pipeline::read(Batch& batch) {
    // After a failed read, the second try closes the flows.
    if (!attempt([&] { reader_.fill(batch); })) reader_.fill(batch);
}

void Pipeline::decode_all(Batch& batch) const {
    std::size_t count = 0;
    for (const auto& items : batch.items) count += items.size();
    batch.decoded.clear();
    batch.decoded.reserve(count);  // so that none moves
    for (auto& items : batch.items)
        for (Batch::Item& item : items)
            item.decoded = &batch.decoded.emplace_back(decode(item.layer, blueprint_.decoder));
}

void Pipeline::work(Batch& batch, std::size_t worker) {
    batch.events[worker].clear();
    if (workers_[worker] && !attempt([&] { workers_[worker]->work(batch); }))
        workers_[worker].reset();
    shared_.gate.rest(worker, batch.next_step);
}

void Pipeline::write_stats(const Batch& batch) {
    report_.previous = std::exchange(report_.totals, *batch.reader_stats);
    for (const Stats& stats : batch.stats) report_.totals.merge(stats);
    if (const Ruleset* ruleset = blueprint_.ruleset()) {
        report_.totals.add("detect.rules_loaded", ruleset->loaded().loaded);
        report_.totals.add("detect.rules_failed", ruleset->loaded().failed);
        report_.totals.add("detect.rules_skipped", ruleset->loaded().skipped);
    }
    note_threads(batch);
    report_.now = wall_clock();
    report_.uptime = std::chrono::floor<Seconds>(report_.now - report_.rules_loaded_at);
    logs_.write(report_);
}

void Pipeline::note_threads(const Batch& batch) {
    const std::size_t first = layout_.count(Role::management);
    report_.threads.resize(layout_.threads.size() - first);
    for (std::size_t thread = first; thread < layout_.threads.size(); ++thread) {
        const ThreadPlan& plan = layout_.threads[thread];
        Stats counters = plan.role == Role::worker ? batch.stats[plan.index] : Stats{};
        if (&plan == &layout_.reader()) counters.merge(*batch.reader_stats);
        add_usage(counters, usage(thread));
        StatsReport::Thread& entry = report_.threads[thread - first];
        entry.name = plan.name;
        entry.previous = std::exchange(entry.counters, std::move(counters));
    }
}

}  // namespace hornbill
