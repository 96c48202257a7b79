#pragma once

#include <optional>

#include "order/gate.h"
#include "worker/memory_budget.h"

namespace hornbill {

// One worker's use of a cap. It books in units, and only what it is sure to be using, so no room
// ever lies idle with it. A worker cannot end another's flows: when the total is full it overdraws,
// and whoever holds what is least worth keeping makes that good when it next looks.
class CapAccount {
public:
    // Where things of one size are counted, `item` is that size, and one of them always fits.
    CapAccount(SharedCap& cap, Gate& gate, std::size_t worker, std::uint64_t item = 0)
        : cap_{cap}, gate_{gate}, worker_{worker}, item_{item} {}

    // Whether this use needs no look at the total.
    bool covers(std::uint64_t use) const { return use - booked_ < span_; }
    bool has_room_for_item(std::uint64_t use) const { return !full_since_ && covers(use + item_); }
    bool is_over_limit() const { return cap_.use() > limit_; }

    // Books the use, and returns by how much the total is then over the limit. It may wait at the
    // gate, where the worker must be at `serial`.
    std::uint64_t look(std::uint64_t use, std::uint64_t serial);
    // The same, but returns whether it is for this worker to give up what it offers.
    bool must_give(std::uint64_t use, std::uint64_t serial, const Offer& offer);
    // Whether one more item fits, once all workers have given up all that they do not keep.
    bool admits(std::uint64_t use, std::uint64_t serial, const Offer& offer);
    // For a worker that may now sleep. It covers nothing until it has looked again.
    void rest(std::uint64_t use, std::uint64_t serial, const Offer& offer);

    // These are as of the latest look.
    std::uint64_t limit() const { return limit_; }
    std::optional<std::uint64_t> full_since() const { return full_since_; }  // a serial

private:
    // What the others offer. Asking them all for each packet of a flood would take too long.
    struct Survey {
        unsigned rank = 0;
        std::uint64_t bytes = 0, uses_left = 0;
    };

    std::uint64_t unit() const;
    void book(std::uint64_t bytes, std::uint64_t serial);
    std::uint64_t total_with(std::uint64_t use, std::uint64_t serial);
    std::uint64_t offered_before(const Offer& offer);

    std::uint64_t booked_ = 0, span_ = 0;
    SharedCap& cap_;
    Gate& gate_;
    std::size_t worker_;
    std::uint64_t item_;
    std::uint64_t limit_ = std::max(cap_.limit(), item_);
    std::optional<std::uint64_t> full_since_;
    std::uint64_t next_turn_ = 0;  // the serial up to which a full total is taken at its word
    std::uint64_t use_at_turn_ = 0;
    Survey survey_;
};

}  // namespace hornbill
