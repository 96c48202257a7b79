#include "engine/pipeline.h"

#include <ranges>

namespace hornbill {
namespace {

// Enough for workers to drift apart for a while, and few enough to stay in the shared cache.
constexpr std::size_t batches_in_flight = 16;

Fate fate_by(const Batch::Ruling& ruling) {
    if (ruling.verdict.dropped) return Fate::drop;
    // What is inside a tunnel, or spread over fragments, cannot be mended.
    if (!ruling.rewritten.empty())
        return ruling.layer->origin == Origin::wire ? Fate::rewrite : Fate::drop;
    // The kernel would bypass a whole tunnel for the sake of one flow in it.
    return ruling.verdict.bypass && ruling.layer->depth == 0 ? Fate::bypass : Fate::pass;
}

}  // namespace

Pipeline::Pipeline(Parts parts, const std::vector<Source*>& sources, LogWriter& logs)
    : worked_(parts.layout.count(Role::worker)),
      parts_{std::move(parts)},
      logs_{logs},
      shared_{settings_.detection.state_memcap(), worked_.size()},
      deferred_{shared_.memcap, settings_.detection.most_alerts},
      run_totals_{settings_.outputs.run_totals_lane()},
      workers_(worked_.size()),
      running_circuits_{sources.size()},
      meters_(layout_.threads.size()),
      traces_(meters_.size()),
      collector_{layout_, meters_, sources.size()} {
    if (sources.size() > 1) shared_.gate.give_up_order();
    for (Source* source : sources) {
        Circuit& circuit =
            circuits_.emplace_back(settings_, *source,
                                   Reader::Table{circuits_.size(), workers_.size() / sources.size(),
                                                 layout_.steer_by_pair});
        while (circuit.ring.size() < (layout_.workers_read() ? 1 : batches_in_flight))
            circuit.ring.push_back(
                std::make_unique<Batch>(workers_.size(), settings_.outputs.buffer_lanes()));
    }
    for (std::size_t thread = layout_.count(Role::management); thread < meters_.size(); ++thread) {
        const ThreadPlan& plan = layout_.threads[thread];
        // A live run's writer takes no batches, but watches the threads of the logs.
        if (plan.role != Role::output || !layout_.is_live)
            stages_.emplace(thread, stage_of(plan, meters_[thread]));
    }
    collector_.note_rules(parts_.rules);
}

template <typename Step>
bool Pipeline::attempt(Step step) {
    try {
        step();
        return true;
    } catch (...) {
        const std::scoped_lock lock{failure_mutex_};
        if (!failure_) failure_ = std::current_exception();
        has_failed_ = true;
        stop();
        return false;
    }
}

Pipeline::Stage Pipeline::stage_of(const ThreadPlan& plan, ThreadMeter& meter) {
    const std::size_t worker = plan.index;
    const std::size_t circuit = layout_.workers_read() ? worker : 0;
    Circuit& own = circuits_[circuit];

    const auto at_once = [](std::uint64_t /*number*/) {};
    const auto after = [](Milestone& stage) {
        return [&stage](std::uint64_t number) { stage.wait_for(number + 1); };
    };
    const auto reads = [this, &own](Batch& batch) { read(own, batch); };
    const auto decodes = [this](Batch& batch) { attempt([&] { decode_all(batch); }); };
    const auto works = [this, worker](Batch& batch) { work(batch, worker); };
    const auto finishes = [this, &own](Batch& batch) { finish(own, batch); };
    const auto reports = [this, circuit](Batch& batch) { report(circuit, batch); };
    const auto counts_packets = [&meter](Batch& batch) {
        meter.record(batch.block.packets.size());
    };
    const auto counts_layers = [&meter, worker](Batch& batch) {
        meter.record(batch.items[worker].size());
    };

    if (layout_.workers_read())
        return {own, at_once, {reads, works, finishes, counts_layers, reports}, worked_[worker]};
    Milestone& ready = layout_.count(Role::decode) > 0 ? decoded_ : filled_;
    switch (plan.role) {
        case Role::receive:
            return {own,
                    std::bind_front(&Pipeline::await_room, this),
                    {reads, counts_packets},
                    filled_};
        case Role::decode: return {own, after(filled_), {decodes, counts_packets}, decoded_};
        case Role::worker: return {own, after(ready), {works, counts_layers}, worked_[worker]};
        default:
            return {own,
                    std::bind_front(&Pipeline::await_workers, this),
                    {finishes, counts_packets, reports},
                    finished_};
    }
}

void Pipeline::run(ThreadGroup* threads, const std::function<void()>& on_start) {
    attempt([&] {
        for (Circuit& circuit : circuits_) circuit.source.start();
        if (threads != nullptr)
            return threads->run(std::bind_front(&Pipeline::run_thread, this), on_start);
        if (on_start) on_start();
        run_thread(0);
    });
    for (Circuit& circuit : circuits_) circuit.requests_done.reach(UINT64_MAX);
    if (failure_) {
        workers_.clear();  // what remains to be done may need their memory
        std::rethrow_exception(failure_);
    }
    for (Circuit& circuit : circuits_) circuit.source.note_success();
}

RuleProfile Pipeline::rule_profile() const {
    RuleProfile profile;
    for (const auto& worker : workers_) worker->add_costs_to(profile);
    return profile;
}

Projection Pipeline::project() const {
    std::vector<std::span<const Trace::Step>> threads;
    for (const Trace& trace : traces_) threads.push_back(trace.steps());
    return hornbill::project(threads, workers_.size(), WakeCost::measure());
}

void Pipeline::stop() {
    for (Circuit& circuit : circuits_) circuit.reader.stop();
}

void Pipeline::adopt(const RuleIdMap& id_map) {
    run_request(&id_map);
    collector_.note_rules(&id_map.ruleset);
}

StatsReport Pipeline::survey() {
    run_request(nullptr);
    return collector_.current_report(own_counters());
}

void Pipeline::run_request(const RuleIdMap* id_map) {
    const std::scoped_lock lock{request_mutex_};
    id_map_ = id_map;
    const std::uint64_t number = ++requests_;
    for (Circuit& circuit : circuits_) circuit.source.wake();
    for (Circuit& circuit : circuits_) circuit.requests_done.wait_for(number);
}

void Pipeline::run_thread(std::size_t thread) {
    const ThreadPlan& plan = layout_.threads[thread];
    ThreadMeter& meter = meters_[thread];
    meter.start();
    if (!stages_.contains(thread)) {
        attempt([&] {
            while (logs_.backlog()->keep_watch()) meter.record(0);
        });
        return;
    }
    // Made by its own thread, a worker gets memory on that thread's NUMA node.
    if (plan.role == Role::worker)
        attempt([&] {
            workers_[plan.index] = std::make_unique<Worker>(
                settings_, parts_.recogniser, parts_.rules, shared_, plan.index, workers_.size());
        });
    const Stage& stage = stages_.at(thread);
    for (std::uint64_t number = 0;; ++number) {
        stage.await(number);
        Batch& batch = *stage.circuit.ring[number % stage.circuit.ring.size()];
        for (const auto& step : stage.steps) step(batch);
        const bool was_last = batch.is_last;  // once handed on, the batch may be filled again
        stage.done.reach(number + 1);
        if (was_last) return;
    }
}

// With the ring full, the reader sleeps until a quarter is free rather than wake for every batch.
void Pipeline::await_room(std::uint64_t number) {
    if (finished_.value() + batches_in_flight <= number)
        finished_.wait_for(number - (batches_in_flight * 3 / 4));
}

// Likewise the writer sleeps through a few batches, if they are there and no verdict waits.
void Pipeline::await_workers(std::uint64_t number) {
    const std::uint64_t worth_waking_for =
        layout_.is_live ? number + 1 : std::min(filled_.value(), number + (batches_in_flight / 4));
    for (Milestone& worked : worked_)
        if (worked.value() <= number) worked.wait_for(std::max(worth_waking_for, number + 1));
}

void Pipeline::read(Circuit& circuit, Batch& batch) {
    // After a failed read, the second try closes the flows.
    if (!attempt([&] { circuit.reader.fill(batch); })) circuit.reader.fill(batch);
    batch.request = 0;
    batch.id_map = nullptr;
    if (circuit.requests_begun < requests_) {
        batch.request = ++circuit.requests_begun;
        batch.id_map = id_map_;
    }
    batch.reader_stats.reset();
    if (!batch.ends_interval && batch.request == 0) return;
    batch.reader_stats.emplace();  // the later stages go by it, even if counting fails
    attempt([&] { batch.reader_stats = circuit.reader.stats(); });
}

void Pipeline::decode_all(Batch& batch) const {
    std::size_t count = 0;
    for (const auto& items : batch.items) count += items.size();
    batch.decoded.clear();
    batch.decoded.reserve(count);  // so that none moves
    for (auto& items : batch.items)
        for (Batch::Item& item : items)
            item.decoded = &batch.decoded.emplace_back(decode(item.layer, settings_.decoder));
}

void Pipeline::work(Batch& batch, std::size_t worker) {
    batch.events[worker].clear();
    batch.rulings[worker].clear();
    if (workers_[worker] && !attempt([&] {
            if (batch.id_map != nullptr) workers_[worker]->adopt(*batch.id_map);
            workers_[worker]->work(batch);
        }))
        workers_[worker].reset();
    shared_.gate.rest(worker, batch.next_serial);
}

void Pipeline::finish(Circuit& circuit, Batch& batch) {
    if (layout_.is_live) attempt([&] { enforce(circuit, batch); });
    if (!circuit.can_write) return;
    circuit.can_write = attempt([&] {
        deferred_.decide(batch.events);
        run_totals_.take(batch.events);
        logs_.write(batch.events);
        if (!has_failed_ && !batch.closing)
            circuit.source.note_logged(batch.first_packet - 1 + batch.block.packets.size());
    });
}

void Pipeline::enforce(Circuit& circuit, Batch& batch) {
    for (const Batch::Ruling& ruling : batch.rulings | std::views::join) {
        CapturedPacket& packet = batch.block.packets[ruling.layer->number - batch.first_packet];
        // A wire packet's fate joins those of its layers.
        packet.fate = std::max(packet.fate, fate_by(ruling));
        if (fate_by(ruling) == Fate::rewrite) packet.bytes = ruling.rewritten;
    }
    if (!batch.closing) {
        circuit.source.finish(batch.block);
    } else if (!std::exchange(circuit.is_closed, true)) {
        circuit.source.close();
    }
    // Only now, since a reset that overtook its flow's earlier packets would be ignored.
    for (const Batch::Ruling& ruling : batch.rulings | std::views::join)
        if (ruling.verdict.rejected != Rejected::nobody && parts_.rejecter != nullptr &&
            !parts_.rejecter->reject(decode(*ruling.layer, settings_.decoder), ruling.verdict,
                                     batch.block.file_name))
            ++unsent_rejections_;
}

void Pipeline::report(std::size_t circuit, const Batch& batch) {
    if (!batch.reader_stats) return;
    // So that the last counters have what the logs have lost.
    if (batch.is_last && layout_.is_live) logs_.backlog()->drain();
    Circuit& own = circuits_[circuit];
    // The closing warnings need the counters even if the logs have failed.
    bool is_due = false;
    attempt([&] { is_due = collector_.post(circuit, batch); });
    own.can_write = own.can_write && attempt([&] {
                        if (!is_due) return;
                        const StatsReport stats = collector_.next_report(own_counters());
                        logs_.write(stats);
                        if (!batch.is_last) parts_.on_report(stats.totals);
                    });
    if (batch.request != 0) own.requests_done.reach(batch.request);
    if (batch.is_last && --running_circuits_ == 0 && layout_.is_live) logs_.backlog()->end();
}

Stats Pipeline::own_counters() const {
    Stats stats;
    deferred_.report(stats);
    run_totals_.report(stats);
    logs_.report(stats);
    if (layout_.is_live) stats.add("unseen.unsent_rejections", unsent_rejections_);
    return stats;
}

}  // namespace hornbill
