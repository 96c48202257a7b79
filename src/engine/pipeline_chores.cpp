// `autofp` where the workers stand in for the readers and the writer: see `Layout`.
#include "engine/pipeline.h"

namespace hornbill {

// It fills the ring while the workers get ready.
void Pipeline::run_standby_reader(const Thread& thread) {
    Reading reading = prepare_reading();
    while (chores_->next_to_read < ring_->size() && try_to_read(thread, reading)) {
    }
    thread.trace.wait(chores_->for_writer, UINT64_MAX);
}

// A worker that has paused cannot write what it waits for, and one that has ended writes no more.
void Pipeline::run_standby_writer(const Thread& thread) {
    Chores& chores = *chores_;
    for (std::uint64_t done = 0; done != UINT64_MAX;) {
        thread.trace.wait(chores.for_writer, done + 1);
        done = chores.for_writer.value();
        std::unique_lock lock{chores.writing};
        while (chores.next_to_write < std::min<std::uint64_t>(done, ring_->end))
            write_batch(chores.next_to_write++, chores.merged, thread, thread.meter);
        lock.unlock();
        note_change(thread.trace);
    }
}

void Pipeline::run_worker_with_chores(const Thread& thread) {
    // With so many batches before it, a worker stays busy while another reads the next.
    constexpr std::size_t enough = 3;
    Chores& chores = *chores_;
    const std::size_t worker = thread.index;
    make_worker(thread, [&](std::uint64_t proposal) {
        thread.trace.reach(chores.for_writer, ring_->current(worker) + 1);
        return ring_->pause(worker, proposal, thread.trace);
    });
    Reading reading = prepare_reading();
    for (bool was_last = false; !was_last;) {
        const std::uint64_t seen = chores.changed.value();
        if (ring_->backlog(worker) < (reading.is_flowing ? enough : 1) &&
            (try_to_write(thread) || try_to_read(thread, reading)))
            continue;
        if (ring_->backlog(worker) > 0) {
            was_last = work_on_next_batch(thread);
            note_change(thread.trace);
        } else if (!circuits_.front().source.read_ahead()) {
            thread.trace.wait(chores.changed, seen + 1);
        }
    }
    thread.trace.reach(chores.for_writer, UINT64_MAX);
}

// As many may read at once as there are readers.
bool Pipeline::try_to_read(const Thread& thread, Reading& reading) {
    const std::size_t readers = layout_.count(Role::receive);
    std::uint64_t number = chores_->next_to_read;
    const auto all_but = [&](std::size_t latest) { return number - std::min(number, latest); };
    if (number >= ring_->end || !ring_->written.has_come(all_but(ring_->size() - 1)) ||
        !ring_->sequenced.has_come(all_but(readers - 1)) ||
        !chores_->next_to_read.compare_exchange_strong(number, number + 1))
        return false;
    read_batch(number, reading, thread, meters_[position_of(Role::receive, number % readers)]);
    note_change(thread.trace);
    return true;
}

bool Pipeline::try_to_write(const Thread& thread) {
    Chores& chores = *chores_;
    std::unique_lock lock{chores.writing, std::try_to_lock};
    if (!lock) return false;
    const std::uint64_t number = chores.next_to_write;
    if (!ring_->sequenced.has_come(number + 1) || number >= ring_->end || !ring_->is_worked(number))
        return false;
    ring_->sequenced.await(number + 1, thread.trace);
    write_batch(chores.next_to_write++, chores.merged, thread,
                meters_[position_of(Role::output, 0)]);
    lock.unlock();
    note_change(thread.trace);
    return true;
}

void Pipeline::note_change(Trace& trace) { trace.reach(chores_->changed, ++chores_->changes); }

}  // namespace hornbill
