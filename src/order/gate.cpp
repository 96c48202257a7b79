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
    const Position position = position_of(own);
    trace(own, position);
    own.serial.reach(position.serial);
    for (std::size_t index = 0; index < seats_.size(); ++index) {
        if (index == worker) continue;
        Seat& other = seats_[index];
        Position wanted{position.serial, position.flow + 1};
        if (!own.horizons.empty()) wanted = std::min(wanted, {own.horizons[index], 0});
        // A `flow` that is newer than the serial read before it belongs to a later position anyway.
        const auto is_past = [&] { return position_of(other) >= wanted; };
        for (int spin = 0; spin < spins_ && !is_past(); ++spin) {
        }
        other.serial.wait_until(wanted.serial, is_past);
        if (own.trace != nullptr) own.trace->note_wait(&other, {wanted.serial, wanted.flow});
    }
    if (own.trace != nullptr) own.trace->resume();
    make_changes_up_to(position);
}

void Gate::defer(std::size_t worker, std::function<void()> change, std::size_t bytes) {
    constexpr std::size_t most_bytes = std::size_t{16} << 20U, bytes_of_any = 512;
    if (is_ordered_ && seats_.size() > 1 && !seats_[worker].has_turn) {
        bytes += bytes_of_any;
        const std::scoped_lock lock{mutex_};
        if (bytes_in_changes_ + bytes <= most_bytes) {
            changes_.emplace(position_of(seats_[worker]), Change{std::move(change), bytes});
            bytes_in_changes_ += bytes;
            return;
        }
    }
    wait_for_turn(worker);
    change();
}

void Gate::make_changes_up_to(Position position) {
    std::unique_lock lock{mutex_};
    while (!changes_.empty() && changes_.begin()->first <= position) {
        const Change change = std::move(changes_.extract(changes_.begin()).mapped());
        bytes_in_changes_ -= change.bytes;
        lock.unlock();
        change.make();
        lock.lock();
    }
}

void Gate::end_turn(Seat& seat, Position next) {
    seat.has_turn = false;
    trace(seat, next);
    if (!is_ordered_) mutex_.unlock();
}

}  // namespace hornbill
