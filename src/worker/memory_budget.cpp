#include "worker/memory_budget.h"

#include <algorithm>
#include <utility>

namespace hornbill {
namespace {

// With all four full, traffic takes about 70% of what the rules and the buffers leave, since flows
// and sessions are larger than what they are charged. 8 GiB hold two million TCP flows.
std::uint64_t share_of(std::uint64_t memory, std::uint64_t twelfths) {
    const std::uint64_t for_the_rest = std::min(memory / 2, std::uint64_t{512} << 20U);
    return (memory - for_the_rest) / 12 * twelfths;
}

}  // namespace

MemoryBudget::MemoryBudget(const Settings& settings, std::size_t workers, std::uint64_t memory)
    : flows{"flow", "flow.memcap", settings.flows.memcap.value_or(share_of(memory, 1)), workers},
      sessions{"stream", "stream.memcap",
               settings.streams.session_memcap.value_or(share_of(memory, 1)), workers},
      streams{"stream-reassembly", "stream.reassembly.memcap",
              settings.streams.reassembly_memcap.value_or(share_of(memory, 2)), workers},
      parsers{"app-layer", "app-layer.memcap",
              settings.engine.parser_memcap.value_or(share_of(memory, 3)), workers},
      fragments{"defrag", "defrag.memcap", settings.defrag.memcap, workers} {}

Cap* MemoryBudget::find(std::string_view name) {
    for (Cap* cap : caps())
        if (cap->name() == name || cap->setting() == name) return cap;
    return nullptr;
}

void MemoryBudget::report(Stats& stats) const {
    for (const Cap* cap : caps()) {
        const std::uint64_t limit = std::max<std::uint64_t>(cap->limit(), 1);
        stats.add("memcap.pressure", std::min(cap->use(), limit) * 100 / limit);
        stats.add("memcap.pressure_max", std::min(cap->peak(), limit) * 100 / limit);
    }
}

std::size_t MemoryBudget::spare_for_a_pool() const {
    constexpr std::size_t for_all_workers = std::size_t{16} << 20U;
    return std::clamp(for_all_workers / flows.holders(), for_all_workers / 16, for_all_workers / 2);
}

std::size_t MemoryBudget::flows_for_a_worker() const {
    return std::min(flows.limit() / FlowSettings::bytes_per_flow,
                    sessions.limit() / StreamSettings::bytes_per_session) /
           flows.holders();
}

void SharedCap::book(std::size_t worker, std::uint64_t before, std::uint64_t now,
                     std::uint64_t serial) {
    // What is older counts as nothing, so a worker that is very far behind gives up nothing.
    constexpr std::size_t most_bookings = 256;
    rebook(before, now);
    Seat& seat = seats_[worker];
    const std::scoped_lock lock{seat.mutex};
    if (seat.latest_bookings.size() == most_bookings) seat.latest_bookings.pop_front();
    seat.latest_bookings.push_back({serial, now});
}

std::uint64_t SharedCap::booked_by_others(std::size_t worker, std::uint64_t serial) {
    std::uint64_t total = 0;
    for (Seat& seat : seats_) {
        if (&seat == &seats_[worker]) continue;
        const std::scoped_lock lock{seat.mutex};
        const auto later =
            std::ranges::upper_bound(seat.latest_bookings, serial, {}, &Booking::serial);
        if (later != seat.latest_bookings.begin()) total += std::prev(later)->bytes;
    }
    return total;
}

void SharedCap::post(std::size_t worker, const Offer& offer) {
    Seat& seat = seats_[worker];
    seat.rank.store(offer.rank, std::memory_order_relaxed);
    seat.weight.store(offer.weight, std::memory_order_relaxed);
    seat.bytes.store(offer.bytes, std::memory_order_relaxed);
    if (const std::uint64_t before = std::exchange(seat.kept, offer.kept); before != offer.kept)
        kept_.fetch_add(offer.kept - before, std::memory_order_relaxed);
}

std::uint64_t SharedCap::offered_before(std::size_t worker, const Offer& offer) const {
    double total = 0;
    for (const Seat& seat : seats_) {
        const unsigned rank = seat.rank.load(std::memory_order_relaxed);
        if (&seat == &seats_[worker] || rank > offer.rank) continue;
        const auto weight = static_cast<double>(seat.weight.load(std::memory_order_relaxed));
        const auto bytes = static_cast<double>(seat.bytes.load(std::memory_order_relaxed));
        if (rank < offer.rank) {
            total += bytes;
        } else if (const auto own = static_cast<double>(offer.weight); weight > own) {
            total += bytes * (1 - (own / weight));
        }
    }
    return static_cast<std::uint64_t>(total);
}

}  // namespace hornbill
