#include "engine/ring.h"

#include <algorithm>

namespace hornbill {
namespace {

constexpr std::size_t items_for_a_call = 256;  // half a millisecond of ordinary traffic

// A worker's pauses in a batch lie between the end of the one before and its own.
std::uint64_t mark_of(std::uint64_t batch, std::uint64_t pauses) { return batch << 20U | pauses; }

}  // namespace

Ring::Ring(std::size_t size, std::size_t workers, std::size_t lanes, std::size_t batches_for_a_call)
    : taken{size},
      numbered{size},
      sequenced{size},
      decoded{size},
      decided{size},
      written{size},
      seats_(workers),
      batches_for_a_call_{batches_for_a_call},
      posts_(workers),
      horizons_(workers) {
    while (batches_.size() < size) batches_.push_back(std::make_unique<Batch>(workers, lanes));
    for (Seat& seat : seats_) seat.inbox.resize(size);
}

void Ring::post(std::uint64_t number, std::vector<Call>& calls) {
    Batch& batch = (*this)[number];
    batch.busy.clear();
    calls.clear();
    // A source that pauses gives an empty block first.
    const bool is_urgent = batch.block.packets.empty() || batch.reader_stats;
    for (std::size_t worker = 0; worker < seats_.size(); ++worker) {
        Post& post = posts_[worker];
        const std::size_t items = batch.shares[worker].indexes.size();
        if (items > 0 || batch.is_for_all()) {
            seats_[worker].inbox[post.made++ % size()] = number;
            horizons_[worker] = batch.next_serial();
            batch.busy.push_back(worker);
        }
        post.untold_items += items;
        const bool is_due = is_urgent || post.untold_items >= items_for_a_call ||
                            (number + worker) % batches_for_a_call_ == 0;
        if (!is_due || post.told == post.made) continue;
        calls.push_back({worker, post.told = post.made});
        post.untold_items = 0;
    }
    batch.horizons = horizons_;
}

void Ring::wake(const std::vector<Call>& calls, Trace& trace) {
    trace.pause();
    for (const auto& [worker, posted] : calls) {
        trace.note_raise(&seats_[worker].posted, {posted});
        seats_[worker].posted.reach(posted);
    }
    trace.resume();
}

std::size_t Ring::backlog(std::size_t worker) const {
    return seats_[worker].posted.value() - seats_[worker].received;
}

std::uint64_t Ring::await_post(std::size_t worker, Trace& trace) {
    Seat& seat = seats_[worker];
    trace.wait(seat.posted, seat.received + 1);
    seat.pauses = 0;
    return seat.current = seat.inbox[seat.received++ % size()];
}

std::uint64_t Ring::pause(std::size_t worker, std::uint64_t proposal, Trace& trace) {
    Seat& seat = seats_[worker];
    std::optional<std::uint64_t>& paused = (*this)[seat.current].shares[worker].paused;
    const std::uint64_t mark = mark_of(seat.current, ++seat.pauses);
    paused = proposal;
    trace.reach(seat.worked, mark);
    trace.wait(resumed_, mark);
    paused.reset();
    return limit_;
}

void Ring::hand_on(std::size_t worker, Trace& trace) {
    trace.reach(seats_[worker].worked, mark_of(seats_[worker].current + 1, 0));
}

bool Ring::await_workers(std::uint64_t number, Trace& trace) {
    const Batch& batch = (*this)[number];
    const std::uint64_t mark = mark_of(number, ++pauses_);
    std::optional<std::uint64_t> limit;
    trace.pause();
    for (const std::size_t worker : batch.busy) {
        seats_[worker].worked.wait_for(mark);
        trace.note_wait(&seats_[worker].worked, {mark});
        if (const auto proposal = batch.shares[worker].paused)
            limit = std::min(*proposal, limit.value_or(UINT64_MAX));
    }
    trace.resume();
    if (limit) {
        limit_ = *limit;
    } else {
        pauses_ = 0;
    }
    return !limit;
}

bool Ring::is_worked(std::uint64_t number) const {
    return std::ranges::all_of((*this)[number].busy, [&](std::size_t worker) {
        return seats_[worker].worked.value() >= mark_of(number + 1, 0);
    });
}

void Ring::resume(std::uint64_t number, Trace& trace) {
    trace.reach(resumed_, mark_of(number, pauses_));
}

}  // namespace hornbill
