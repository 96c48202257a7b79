#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "base/trace.h"

namespace hornbill {

// A place in the one total order. Every layer and tick has a serial. All workers share a tick, and
// within it go by the first serial of the flow that they are ending.
struct Position {
    // What workers do in a tick once they have ended its flows comes beyond this.
    static constexpr std::uint64_t after_flows = UINT64_MAX / 2;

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
    bool is_ordered() const { return is_ordered_; }
    // Once one worker sleeps at a busy gate, the next falls asleep before it has woken, and so on
    // for every turn. So workers that have a CPU each wait awake for as long as waking takes.
    void wait_awake() { spins_ = 50'000; }

    // Before all else, by the worker's thread.
    void take_seat(std::size_t worker, Trace& trace) { seats_[worker].trace = &trace; }
    // For each batch. A worker whose serial has come to its horizon has nothing more to do up to
    // the end of that batch, and may be asleep.
    void enter(std::size_t worker, std::uint64_t serial, std::span<const std::uint64_t> horizons);

    // The worker has done everything before `position`.
    void move(std::size_t worker, Position position) {
        Seat& seat = seats_[worker];
        if (seat.has_turn) [[unlikely]]
            end_turn(seat, position);
        seat.flow.store(position.flow, std::memory_order_release);
        seat.serial.pass(position.serial);
    }
    // The same, for a worker that may now sleep.
    void rest(std::size_t worker, Position position);

    Position position(std::size_t worker) const { return position_of(seats_[worker]); }

    // On return the shared state is the worker's alone, until it moves.
    void wait_for_turn(std::size_t worker);
    // For a change of whose outcome the worker needs to know nothing. It does not wait: whoever
    // next has a turn at a later position makes the change first. `bytes` is the memory that it
    // holds.
    void defer(std::size_t worker, std::function<void()> change, std::size_t bytes = 0);

private:
    struct Seat {
        Milestone serial;
        std::atomic<std::uint64_t> flow{0};
        bool has_turn = false;
        std::span<const std::uint64_t> horizons;
        Trace* trace = nullptr;
    };

    struct Change {
        std::function<void()> make;
        std::size_t bytes;
    };

    static Position position_of(const Seat& seat) {
        return {seat.serial.value(), seat.flow.load(std::memory_order_acquire)};
    }
    void make_changes_up_to(Position position);
    void end_turn(Seat& seat, Position next);
    static void trace(Seat& seat, Position position);

    std::mutex mutex_;  // for the changes; without order, for a turn
    std::multimap<Position, Change> changes_;
    std::size_t bytes_in_changes_ = 0;
    std::vector<Seat> seats_;
    bool is_ordered_ = true;
    int spins_ = 0;  // besides a milestone's own
};

}  // namespace hornbill
