#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <mutex>
#include <vector>

#include "base/milestone.h"

namespace hornbill {

// A place in the one total order. The reader numbers every layer and tick with a step. All workers
// share a tick, and within it go by the first step of the flow that they are ending.
struct Position {
    std::uint64_t serial = 0;
    std::uint64_t flow = 0;

    auto operator<=>(const Position&) const = default;
};

// Lets workers use state across flows in the order that a single thread would. A worker waits
// until all others are past its position, so the one that is furthest behind can always go on.
class Gate {
public:
    explicit Gate(std::size_t workers) : seats_(workers) {}

    // For workers that read sources of their own, whose steps cannot be compared: turns then go to
    // whoever comes first.
    void give_up_order() { is_ordered_ = false; }

    // The worker has done everything before `position`.
    void move(std::size_t worker, Position position) {
        Seat& seat = seats_[worker];
        if (seat.turn) [[unlikely]]
            seat.turn.unlock();
        seat.flow.store(position.flow, std::memory_order_release);
        seat.serial.pass(position.serial);
    }
    // The same, for a worker that may now sleep.
    void rest(std::size_t worker, std::uint64_t serial) {
        move(worker, {serial, 0});
        seats_[worker].serial.reach(serial);
    }

    // On return the shared state is the worker's alone, until it moves.
    void wait_for_turn(std::size_t worker);

private:
    struct Seat {
        Milestone serial;
        std::atomic<std::uint64_t> flow{0};
        std::unique_lock<std::mutex> turn;  // only without order
    };

    std::mutex mutex_;
    std::vector<Seat> seats_;
    bool is_ordered_ = true;
};

}  // namespace hornbill
