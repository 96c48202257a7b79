// The memory that traffic may take in one run, and how workers share it.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "base/cap.h"
#include "base/stats.h"
#include "worker/settings.h"

namespace hornbill {

// What a worker would give up next, were a cap full.
struct Offer {
    unsigned rank = 0;         // the lowest goes first
    std::uint64_t weight = 0;  // within a rank the highest does; it falls to 0 as `bytes` go
    std::uint64_t bytes = 0;
    std::uint64_t kept = 0;  // the bytes that it would never give up
};

// A cap with a seat for each worker, where the others can see what it holds and would give up.
class SharedCap : public Cap {
public:
    using Cap::Cap;

    // From the layer or tick with this serial on.
    void book(std::size_t worker, std::uint64_t before, std::uint64_t now, std::uint64_t serial);
    // At least this much was held by the others at that serial, which they must all have passed.
    std::uint64_t booked_by_others(std::size_t worker, std::uint64_t serial);

    void post(std::size_t worker, const Offer& offer);
    // How many bytes the others should give up before this offer is taken.
    std::uint64_t offered_before(std::size_t worker, const Offer& offer) const;
    // By all workers, as they have posted it.
    std::uint64_t kept() const { return kept_.load(std::memory_order_relaxed); }

private:
    struct Booking {
        std::uint64_t serial, bytes;
    };
    struct alignas(64) Seat {
        // An offer is a hint, so its parts may be of two moments.
        std::atomic<unsigned> rank{0};
        std::atomic<std::uint64_t> weight{0}, bytes{0};
        std::uint64_t kept = 0;  // only for its worker
        std::mutex mutex;
        std::deque<Booking> latest_bookings;
    };

    std::vector<Seat> seats_ = std::vector<Seat>(holders());
    std::atomic<std::uint64_t> kept_{0};
};

// For any thread.
struct MemoryBudget {
    // A cap that the settings leave open is a share of `memory`, the most that the process may
    // take.
    MemoryBudget(const Settings& settings, std::size_t workers, std::uint64_t memory);

    std::array<Cap*, 5> caps() { return {&sessions, &streams, &flows, &parsers, &fragments}; }
    std::array<const Cap*, 5> caps() const {
        return {&sessions, &streams, &flows, &parsers, &fragments};
    }
    // By its name or its setting. Null if there is none.
    Cap* find(std::string_view name);
    void report(Stats& stats) const;

    // How many idle bytes each of a worker's pools may keep.
    std::size_t spare_for_a_pool() const;
    // About how many flows each worker has when the table is full.
    std::size_t flows_for_a_worker() const;

    SharedCap flows, sessions, streams, parsers;
    Cap fragments;
};

}  // namespace hornbill
