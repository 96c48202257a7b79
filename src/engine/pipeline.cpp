// The steps that a batch takes.
#include "engine/pipeline.h"

namespace hornbill {
namespace {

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
    : parts_{std::move(parts)},
      logs_{logs},
      shared_{settings_.detection.state_memcap(), layout_.count(Role::worker)},
      deferred_{shared_.memcap, settings_.detection.most_alerts},
      run_totals_{settings_.outputs.run_totals_lane()},
      running_circuits_{sources.size()},
      workers_(layout_.count(Role::worker)),
      meters_(layout_.threads.size()),
      traces_(meters_.size()),
      collector_{layout_, meters_, sources.size()} {
    if (layout_.has_cpu_for_each_worker) shared_.gate.wait_awake();
    if (sources.size() > 1) {
        shared_.gate.give_up_order();
        exchange_ = std::make_unique<Exchange>(settings_, sources, parts_.budget.fragments);
    }
    for (Source* source : sources)
        circuits_.emplace_back(settings_, *source,
                               Dealer::Table{workers_.size() / sources.size(),
                                             layout_.steer_by_pair, parts_.recogniser},
                               parts_.budget.fragments);
    if (!layout_.workers_read()) make_ring();
    collector_.note_rules(parts_.rules);
}

void Pipeline::note_failure() {
    const std::scoped_lock lock{failure_mutex_};
    if (!failure_) failure_ = std::current_exception();
    has_failed_ = true;
    stop();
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

Projection Pipeline::project(std::size_t cores) const {
    std::vector<std::span<const Trace::Step>> threads;
    for (const Trace& trace : traces_) threads.push_back(trace.steps());
    return hornbill::project(threads, cores, WakeCost::measure());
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
    return collector_.current_report(own_counters(), true);
}

void Pipeline::run_request(const RuleIdMap* id_map, const Errand* errand) {
    const std::scoped_lock lock{request_mutex_};
    id_map_ = id_map;
    errand_ = errand;
    const std::uint64_t number = ++requests_;
    for (Circuit& circuit : circuits_) circuit.source.wake();
    for (Circuit& circuit : circuits_) circuit.requests_done.wait_for(number);
}

// Made by its own thread, a worker gets memory on that thread's NUMA node.
void Pipeline::make_worker(const Thread& thread, Worker::Pause pause) {
    shared_.gate.take_seat(thread.index, thread.trace);
    attempt([&] {
        workers_[thread.index] =
            std::make_unique<Worker>(settings_, parts_.recogniser, parts_.rules, shared_,
                                     parts_.budget, thread.index, std::move(pause));
    });
}

void Pipeline::sequence(Circuit& circuit, Batch& batch) {
    if (!attempt([&] { circuit.reader.sequence(batch); }))
        batch.clear_items();  // they may be out of order
    if (!batch.is_last) attempt([&] { parts_.key_feed.take(batch); });
    batch.request = 0;
    batch.id_map = nullptr;
    if (circuit.requests_begun < requests_) {
        batch.request = ++circuit.requests_begun;
        batch.id_map = id_map_;
    }
    batch.reader_stats.reset();
    if (!batch.ends_interval && batch.request == 0) return;
    batch.reader_stats.emplace();  // the later steps go by it, even if counting fails
    attempt([&] { batch.reader_stats = circuit.reader.stats(); });
}

void Pipeline::decode_all(Batch& batch) const {
    std::vector<Packet> decoded = std::exchange(batch.decoded, {});  // so a failure leaves none
    decoded.clear();
    for (const Batch::Item& item : batch.items)
        decoded.push_back(decode(item.layer, settings_.decoder));
    batch.decoded = std::move(decoded);
}

void Pipeline::work(Batch& batch, std::size_t worker) {
    shared_.gate.enter(worker, batch.first_serial, batch.horizons);
    if (workers_[worker] && !attempt([&] {
            if (batch.id_map != nullptr) workers_[worker]->adopt(*batch.id_map);
            workers_[worker]->work(batch);
            if (workers_[worker]->is_new_request(batch.request) && errand_ != nullptr)
                workers_[worker]->run(*errand_, batch);
            if (batch.reader_stats) count(batch, worker);
        }))
        workers_[worker].reset();
    shared_.gate.rest(worker, {batch.next_serial()});
}

std::size_t Pipeline::position_of(Role role, std::size_t index) const {
    const auto first = std::ranges::find(layout_.threads, role, &ThreadPlan::role);
    return static_cast<std::size_t>(first - layout_.threads.begin()) + index;
}

// Each worker has this to do, so it is no part of the work that they share.
void Pipeline::count(Batch& batch, std::size_t worker) {
    Trace& trace = traces_[position_of(Role::worker, worker)];
    trace.turn_to(Stage::starting);
    batch.shares[worker].stats = workers_[worker]->stats();
    trace.turn_to(Stage::inspecting);
}

void Pipeline::enforce(Circuit& circuit, Batch& batch) {
    std::vector<Batch::Ruling> rulings;
    for (Batch::Share& share : batch.shares) {
        std::ranges::move(share.rulings, std::back_inserter(rulings));
        share.rulings.clear();
    }
    batch.block.marks.clear();
    for (const Batch::Ruling& ruling : rulings) {
        CapturedPacket& packet = batch.block.packets[ruling.layer->number - batch.first_packet];
        // A wire packet's fate joins those of its layers.
        packet.fate = std::max(packet.fate, fate_by(ruling));
        if (fate_by(ruling) == Fate::rewrite) packet.bytes = ruling.rewritten;
        if (ruling.verdict.mark.mask == 0) continue;
        batch.block.marks.resize(batch.block.packets.size());
        batch.block.marks[ruling.layer->number - batch.first_packet].add(ruling.verdict.mark);
    }
    batch.is_last ? circuit.source.close() : circuit.source.finish(batch.block);
    // Only now, since a reset that overtook its flow's earlier packets would be ignored.
    for (const Batch::Ruling& ruling : rulings)
        if (ruling.verdict.rejected != Rejected::nobody && parts_.rejecter != nullptr &&
            !parts_.rejecter->reject(decode(*ruling.layer, settings_.decoder), ruling.verdict,
                                     batch.block.file_name))
            ++unsent_rejections_;
}

void Pipeline::decide(Circuit& circuit, std::span<EventBuffer> events) {
    for_the_logs(circuit, [&] { deferred_.decide(events); });
}

EventBuffer& Pipeline::merge(Circuit& circuit, std::span<EventBuffer> events, EventBuffer& merged) {
    const auto has_text = [](const EventBuffer& each) { return !each.empty(); };
    const bool is_mixed = std::ranges::count_if(events, has_text) > 1;
    for_the_logs(circuit, [&] {
        for (EventBuffer& each : events) each.strike_out();
        if (is_mixed) merged.merge(events);
    });
    if (!is_mixed) {
        const auto only = std::ranges::find_if(events, has_text);
        return only != events.end() ? *only : merged;
    }
    for (EventBuffer& each : events) each.clear();
    return merged;
}

void Pipeline::write(Circuit& circuit, EventBuffer& events) {
    for_the_logs(circuit, [&] {
        run_totals_.take({&events, 1});
        logs_.write({&events, 1});
    });
    events.clear();
}

void Pipeline::write_own(Circuit& circuit, Batch& batch, std::size_t worker) {
    const std::span own = std::span{batch.events}.subspan(worker, 1);
    decide(circuit, own);
    write(circuit, merge(circuit, own, own.front()));
}

void Pipeline::conclude(std::size_t circuit, Batch& batch) {
    Circuit& own = circuits_[circuit];
    if (!has_failed_ && !batch.is_last)
        own.source.note_logged(batch.first_packet - 1 + batch.block.packets.size());
    if (!batch.reader_stats) return;
    // So that the last counters have what the logs have lost.
    if (batch.is_last && layout_.is_live) logs_.backlog()->drain();
    // The closing warnings need the counters even if the logs have failed.
    bool is_due = false;
    attempt([&] { is_due = collector_.post(circuit, batch); });
    for_the_logs(own, [&] {
        if (!is_due) return;
        const OutputSettings& outputs = settings_.outputs;
        const bool by_thread = std::ranges::any_of(outputs.eve_stats, &StatsOptions::threads) ||
                               std::ranges::any_of(outputs.stats_logs, &StatsOptions::threads);
        const StatsReport stats = collector_.next_report(own_counters(), by_thread);
        logs_.write(stats);
        if (!batch.is_last) parts_.on_report(stats.totals);
    });
    if (batch.request != 0) own.requests_done.reach(batch.request);
    if (batch.is_last && --running_circuits_ == 0 && layout_.is_live) logs_.backlog()->end();
}

Stats Pipeline::own_counters() const {
    Stats stats;
    parts_.budget.report(stats);
    deferred_.report(stats);
    run_totals_.report(stats);
    logs_.report(stats);
    parts_.key_feed.report(stats);
    if (layout_.is_live) stats.add("unseen.unsent_rejections", unsent_rejections_);
    return stats;
}

}  // namespace hornbill
