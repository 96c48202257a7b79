#include "order/gate.h"

namespace hornbill {

void Gate::wait_for_turn(std::size_t worker) {
    Seat& own = seats_[worker];
    if (!is_ordered_) {
        if (!own.turn) own.turn = std::unique_lock{mutex_};
        return;
    }
    const Position position{own.serial.value(), own.flow.load(std::memory_order_relaxed)};
    own.serial.reach(position.serial);
    for (Seat& other : seats_) {
        if (&other == &own) continue;
        // A `flow` that is newer than the step read before it belongs to a later position anyway.
        other.serial.wait_until(position.serial, [&] {
            return Position{other.serial.value(), other.flow.load(std::memory_order_acquire)} >
                   position;
        });
    }
}

}  // namespace hornbill
