#include "order/gate.h"

#include <algorithm>
#include <utility>

namespace hornbill {

void Gate::enter(std::size_t worker, std::uint64_t serial,
                 std::span<const std::uint64_t> horizons) {
    seats_[worker].horizons = horizons;
    trace(seats_[worker], {serial});
}

void Gate::rest(std::size_t worker, Position position) {
    Seat& own = seats_[worker];
    move(worker, position);
    trace(own, position);
    own.serial.reach(position.serial);
}

// A trace has only a few positions in each batch. A replay spreads the others over the work
// between.
void Gate::trace(Seat& seat, Position position) {
    if (seat.trace == nullptr) return;
    seat.trace->pause();
    seat.trace->note_raise(&seat, {position.serial, position.flow});
}

void Gate::wait_for_turn(std::size_t worker) {
    Seat& own = seats_[worker];
    if (seats_.size() == 1 || std::exchange(own.has_turn, true)) return;
    if (!is_ordered_) return mutex_.lock();
    const Position position{own.serial.value(), own.flow.load(std::memory_order_relaxed)};
    trace(own, position);
    own.serial.reach(position.serial);
    for (std::size_t index = 0; index < seats_.size(); ++index) {
        if (index == worker) continue;
        Seat& other = seats_[index];
        Position wanted{position.serial, position.flow + 1};
        if (!own.horizons.empty()) wanted = std::min(wanted, {own.horizons[index], 0});
        // A `flow` that is newer than the serial read before it belongs to a later position anyway.
        other.serial.wait_until(wanted.serial, [&] {
            return Position{other.serial.value(), other.flow.load(std::memory_order_acquire)} >=
                   wanted;
        });
        if (own.trace != nullptr) own.trace->note_wait(&other, {wanted.serial, wanted.flow});
    }
    if (own.trace != nullptr) own.trace->resume();
}

void Gate::end_turn(Seat& seat, Position next) {
    seat.has_turn = false;
    trace(seat, next);
    if (!is_ordered_) mutex_.unlock();
}

}  // namespace hornbill
