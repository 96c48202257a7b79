#include "order/gate.h"

#include <algorithm>
#include <utility>

namespace hornbill {

void Gate::rest(std::size_t worker, Position position) {
    move(worker, position);
    Seat& own = seats_[worker];
    if (own.trace != nullptr) own.trace->pause();
    publish(own, position);
    if (own.trace != nullptr) own.trace->resume();
}

// A trace has only these places, and not each move. So a replay waits longer than a run, if
// anything.
void Gate::publish(Seat& seat, Position position) {
    if (seat.trace != nullptr) seat.trace->note_raise(&seat, {position.serial, position.flow});
    seat.serial.reach(position.serial);
}

void Gate::wait_for_turn(std::size_t worker) {
    Seat& own = seats_[worker];
    if (seats_.size() == 1 || std::exchange(own.has_turn, true)) return;
    if (!is_ordered_) return mutex_.lock();
    const Position position{own.serial.value(), own.flow.load(std::memory_order_relaxed)};
    if (own.trace != nullptr) own.trace->pause();
    publish(own, position);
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

void Gate::end_turn(Seat& seat) {
    seat.has_turn = false;
    if (!is_ordered_) mutex_.unlock();
}

}  // namespace hornbill
