// What each thread of a pipeline does.
#include "engine/pipeline.h"

namespace hornbill {

// Waking a worker costs as much as a dozen packets, so batches grow with the pool. The ring lets
// the workers drift apart by some batches, besides those that readers and writers hold.
void Pipeline::make_ring() {
    const std::size_t workers = workers_.size();
    const std::size_t readers = layout_.count(Role::receive);
    const std::size_t scale = std::clamp<std::size_t>(workers, 2, 8);
    circuits_.front().source.set_pace({.readers = readers,
                                       .packets = scale * Pace{}.packets,
                                       .bytes = scale * Pace{}.bytes,
                                       .idle_threads = workers});
    const std::size_t drift = layout_.is_live ? 12 : std::clamp<std::size_t>(2 * workers, 5, 12);
    // Less than the drift by the several that `await_room` wants, or a full ring would stand still.
    const std::size_t batches_for_a_call =
        layout_.is_live ? 1 : std::clamp<std::size_t>(workers / 8, 1, 8);
    ring_ = std::make_unique<Ring>(readers + drift + layout_.count(Role::output), workers,
                                   settings_.outputs.buffer_lanes(), batches_for_a_call);
    if (layout_.workers_stand_in)
        chores_ = std::make_unique<Chores>(settings_.outputs.buffer_lanes());
}

void Pipeline::run_thread(std::size_t position) {
    const ThreadPlan& plan = layout_.threads[position];
    const Thread thread{plan.index, meters_[position], traces_[position]};
    thread.meter.start();
    if (parts_.is_traced) thread.trace.record();
    if (plan.role == Role::receive) {
        chores_ ? run_standby_reader(thread) : run_reader(thread);
    } else if (plan.role == Role::decode) {
        run_decoder(thread);
    } else if (plan.role == Role::worker && exchange_) {
        run_peer(thread);
    } else if (plan.role == Role::worker && chores_) {
        run_worker_with_chores(thread);
    } else if (plan.role == Role::worker) {
        ring_ ? run_worker(thread) : run_alone(thread);
    } else if (plan.role == Role::verdict || !layout_.is_live) {
        chores_ ? run_standby_writer(thread) : run_writer(thread);
    } else {
        // Each of a sensor's logs has a thread of its own, and this one watches them.
        attempt([&] {
            while (logs_.backlog()->keep_watch()) thread.meter.record(0);
        });
    }
    thread.trace.pause();
}

// A lone worker takes every step.
void Pipeline::run_alone(const Thread& thread) {
    Circuit& circuit = circuits_[thread.index];
    std::optional<Batch> batch;
    std::optional<Dealer> dealer;
    const auto write_events = [&] { write_own(circuit, *batch, thread.index); };
    if (!attempt([&] {
            batch.emplace(workers_.size(), settings_.outputs.buffer_lanes());
            dealer.emplace(circuit.reader.make_dealer());
        }))
        return;
    make_worker(thread, [&](std::uint64_t proposal) {
        write_events();
        return proposal;
    });
    thread.trace.turn_to(Stage::inspecting);
    do {
        attempt([&] { circuit.reader.take(*batch); });
        circuit.reader.number(*batch);
        attempt([&] { dealer->deal(*batch); });
        sequence(circuit, *batch);
        work(*batch, thread.index);
        if (layout_.is_live) attempt([&] { enforce(circuit, *batch); });
        write_events();
        thread.meter.record(batch->items.size());
        conclude(thread.index, *batch);
    } while (!batch->is_last);
}

// Of R readers, each takes every Rth batch.
void Pipeline::run_reader(const Thread& thread) {
    const std::size_t readers = layout_.count(Role::receive);
    Reading reading = prepare_reading();
    for (std::uint64_t number = thread.index;; number += readers) {
        read_batch(number, reading, thread, thread.meter);
        if (number >= ring_->end) return;
    }
}

Pipeline::Reading Pipeline::prepare_reading() {
    Reading reading;
    attempt([&] {
        reading.dealer.emplace(circuits_.front().reader.make_dealer());
        reading.calls.reserve(workers_.size());
    });
    return reading;
}

void Pipeline::read_batch(std::uint64_t number, Reading& reading, const Thread& thread,
                          ThreadMeter& readers_meter) {
    Circuit& circuit = circuits_.front();
    Ring& ring = *ring_;
    Trace& trace = thread.trace;
    Batch& batch = ring[number];
    trace.turn_to(Stage::reading);
    ring.taken.await(number, trace);
    if (number >= ring.end) return ring.taken.pass(number, trace);
    await_room(number, trace);
    attempt([&] { circuit.reader.take(batch); });
    if (batch.is_last) ring.end = number + 1;
    ring.taken.pass(number, trace);

    trace.turn_to(Stage::dealing);
    if (batch.block.stretch) circuit.source.load(batch.block);

    trace.turn_to(Stage::sequencing);
    ring.numbered.await(number, trace);
    attempt([&] { circuit.reader.number(batch); });
    ring.numbered.pass(number, trace);

    trace.turn_to(Stage::dealing);
    if (reading.dealer) attempt([&] { reading.dealer->deal(batch); });
    reading.is_flowing = batch.block.storage.size() >= Pace{}.bytes / 16;
    thread.meter.record_for(readers_meter, batch.block.packets.size());

    trace.turn_to(Stage::sequencing);
    ring.sequenced.await(number, trace);
    sequence(circuit, batch);
    if (layout_.count(Role::decode) > 0) {
        ring.sequenced.pass(number, trace);
    } else {
        hand_to_workers(ring.sequenced, number, reading.calls, trace);
    }
}

// With the ring full, a lone reader sleeps until several are free rather than wake for each.
void Pipeline::await_room(std::uint64_t number, Trace& trace) {
    const std::size_t several = layout_.count(Role::receive) == 1 && !chores_ ? 4 : 1;
    if (number >= ring_->size())
        ring_->written.await(((number - ring_->size()) / several + 1) * several, trace);
}

void Pipeline::hand_to_workers(Turns& turns, std::uint64_t number, std::vector<Ring::Call>& calls,
                               Trace& trace) {
    const bool is_last = (*ring_)[number].is_last;
    ring_->post(number, calls);
    turns.pass(number, trace);
    ring_->wake(calls, trace);
    // Each writer waits for a batch beyond the end.
    for (std::size_t more = is_last ? layout_.count(Role::output) : 0; more > 0; --more)
        turns.pass(number + more, trace);
}

void Pipeline::run_decoder(const Thread& thread) {
    std::vector<Ring::Call> calls;
    thread.trace.turn_to(Stage::decoding);
    for (std::uint64_t number = 0; number < ring_->end; ++number) {
        ring_->sequenced.await(number + 1, thread.trace);
        Batch& batch = (*ring_)[number];
        attempt([&] { decode_all(batch); });
        thread.meter.record(batch.block.packets.size());
        hand_to_workers(ring_->decoded, number, calls, thread.trace);
    }
}

void Pipeline::run_worker(const Thread& thread) {
    make_worker(thread, [&](std::uint64_t proposal) {
        return ring_->pause(thread.index, proposal, thread.trace);
    });
    do {
        while (ring_->backlog(thread.index) == 0 && circuits_.front().source.read_ahead()) {
        }
    } while (!work_on_next_batch(thread));
}

bool Pipeline::work_on_next_batch(const Thread& thread) {
    Ring& ring = *ring_;
    thread.trace.turn_to(Stage::inspecting);
    Batch& batch = ring[ring.await_post(thread.index, thread.trace)];
    work(batch, thread.index);
    thread.meter.record(batch.shares[thread.index].indexes.size());
    const bool was_last = batch.is_last;  // once handed on, the batch may be filled again
    ring.hand_on(thread.index, thread.trace);
    return was_last;
}

// Likewise each writer takes every Wth batch.
void Pipeline::run_writer(const Thread& thread) {
    Turns& posted = layout_.count(Role::decode) > 0 ? ring_->decoded : ring_->sequenced;
    const std::size_t writers = layout_.count(Role::output);
    EventBuffer merged{settings_.outputs.buffer_lanes()};
    for (std::uint64_t number = thread.index;; number += writers) {
        posted.await(number + 1, thread.trace);
        if (number >= ring_->end) return;
        write_batch(number, merged, thread, thread.meter);
    }
}

// Only merging needs no turn.
void Pipeline::write_batch(std::uint64_t number, EventBuffer& merged, const Thread& thread,
                           ThreadMeter& writers_meter) {
    Circuit& circuit = circuits_.front();
    Ring& ring = *ring_;
    Trace& trace = thread.trace;
    Batch& batch = ring[number];
    ring.decided.await(number, trace);
    for (bool is_done = false; !is_done;) {
        trace.turn_to(Stage::deciding);
        is_done = ring.await_workers(number, trace);
        if (is_done && layout_.is_live) attempt([&] { enforce(circuit, batch); });
        decide(circuit, batch.events);
        if (is_done) ring.decided.pass(number, trace);

        trace.turn_to(Stage::merging);
        EventBuffer& events = merge(circuit, batch.events, merged);
        const bool frees_workers = &events == &merged;
        if (!is_done && frees_workers) ring.resume(number, trace);

        trace.turn_to(Stage::writing);
        ring.written.await(number, trace);
        write(circuit, events);
        if (!is_done && !frees_workers) ring.resume(number, trace);
    }
    thread.meter.record_for(writers_meter, batch.block.packets.size());
    conclude(0, batch);
    ring.written.pass(number, trace);
}

}  // namespace hornbill
