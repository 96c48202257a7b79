#include "engine/exchange.h"

#include <algorithm>
#include <utility>

namespace hornbill {
namespace {

// With the usual timeouts, that is room for 1,500 new flows a second.
constexpr std::size_t directory_for_a_worker = std::size_t{1} << 20U;

}  // namespace

Exchange::Exchange(const Settings& settings, const std::vector<Source*>& sources, Cap& fragments)
    : settings_{settings},
      fragments_{fragments},
      directory_{sources.size() * directory_for_a_worker,
                 std::ranges::max(settings.flows.timeouts)},
      readers_left_{sources.size()} {
    for (Source* source : sources) {
        source->set_pace({.may_wait = false});
        seats_.emplace_back(*source);
    }
}

void Exchange::deal_fragments(const Dealer& dealer, Batch& batch) {
    if (batch.undealt.empty()) return;
    const std::scoped_lock lock{fragments_mutex_};
    const auto splitter =
        splitters_
            .try_emplace(batch.block.flow_space, settings_.decoder, settings_.defrag, &fragments_)
            .first;
    dealer.deal_the_rest(batch, splitter->second);
    batch.undealt.clear();
}

void Exchange::report(Stats& stats) {
    const std::scoped_lock lock{fragments_mutex_};
    for (const auto& [space, splitter] : splitters_) splitter.report(stats);
}

std::size_t Exchange::post(Lot& lot) {
    lot.read_at = std::chrono::steady_clock::now();
    find_owners(lot);
    std::size_t handed_over = 0;
    for (std::span<const Lot::Consignment> rest{lot.consignments}; !rest.empty();) {
        const std::uint32_t owner = rest.front().owner;
        const Parcel parcel{
            &lot,
            {rest.begin(), std::ranges::upper_bound(rest, owner, {}, &Lot::Consignment::owner)}};
        rest = rest.subspan(parcel.rest.size());
        ++lot.owners_at_work;
        Seat& seat = seats_[owner];
        std::unique_lock lock{seat.mutex};
        seat.inbox.push_back(parcel);
        if (owner == lot.reader) continue;
        handed_over += parcel.rest.size();
        tell(seat, std::move(lock), lot.batch.block.is_inline);
    }
    note_progress(lot);
    return handed_over;
}

void Exchange::find_owners(Lot& lot) {
    constexpr std::size_t ahead = 16;
    const std::size_t layers = lot.batch.items.size();
    const auto key_of = [&](std::size_t index) {
        return FlowDirectory::key_of(lot.item(index).flow_hash, lot.batch.block.flow_space);
    };
    const auto now = std::chrono::floor<Seconds>(lot.read_at.time_since_epoch());
    lot.consignments.clear();
    for (std::size_t index = 0, fetched = 0, owner = 0; index < layers; ++index) {
        for (; fetched < std::min(index + ahead, layers); ++fetched)
            directory_.prefetch_entry(key_of(fetched));
        if (index == 0 || lot.item(index).flow_hash != lot.item(index - 1).flow_hash)
            owner = directory_.owner_of(key_of(index), lot.reader, now);
        lot.consignments.push_back(
            {static_cast<std::uint32_t>(owner), static_cast<std::uint32_t>(index)});
    }
    if (!std::ranges::is_sorted(lot.consignments)) std::ranges::sort(lot.consignments);
}

void Exchange::note_progress(const Lot& lot) {
    Seat& seat = seats_[lot.reader];
    if (lot.batch.is_last) {
        seat.has_ended = true;
        seat.horizon = Time::max();
        if (--readers_left_ == 0)
            for (Seat& each : seats_) tell(each, std::unique_lock{each.mutex}, true);
    } else if (const std::optional<Time> time = seat.source.complete_until()) {
        seat.horizon = *time;
    } else if (!lot.batch.block.packets.empty()) {
        seat.horizon = lot.batch.block.packets.back().time;
    }
}

// A reader that sleeps or inspects is not disturbed: the caller looks at its sockets for it.
Time Exchange::horizon(Time wanted) {
    Time least = Time::max();
    for (Seat& seat : seats_) {
        if (seat.horizon.load() < wanted) {
            const std::unique_lock lock{seat.reading, std::try_to_lock};
            if (lock && !seat.has_ended)
                seat.horizon = seat.source.complete_until().value_or(seat.horizon);
        }
        least = std::min(least, seat.horizon.load());
    }
    return least;
}

// The longer time outlasts any `block-timeout`. The shorter one keeps a worker that cannot keep up
// from making the others lose packets too.
bool Exchange::is_overdue(const Lot& lot, std::chrono::steady_clock::time_point now) const {
    const bool is_needed = seats_[lot.reader].lacks_lots.load(std::memory_order_relaxed);
    return now - lot.read_at > std::chrono::milliseconds{is_needed ? 50 : 2500};
}

void Exchange::collect(std::size_t owner, std::vector<Parcel>& parcels) {
    Seat& seat = seats_[owner];
    const std::scoped_lock lock{seat.mutex};
    parcels.insert(parcels.end(), seat.inbox.begin(), seat.inbox.end());
    seat.inbox.clear();
}

void Exchange::give_back(Lot& lot, std::size_t owner, bool has_rejected) {
    Seat& seat = seats_[lot.reader];
    const bool is_urgent = has_rejected || lot.batch.block.is_inline || seat.lacks_lots;
    if (--lot.owners_at_work == 0 && &seat != &seats_[owner])
        tell(seat, std::unique_lock{seat.mutex}, is_urgent);
}

void Exchange::tell(Seat& seat, std::unique_lock<std::mutex> lock, bool is_urgent) {
    seat.has_news = true;
    if (!seat.is_asleep || (seat.naps && !is_urgent)) return;
    seat.is_asleep = false;
    const bool is_in_source = seat.is_in_source;
    lock.unlock();
    is_in_source ? seat.source.wake() : seat.news.notify_one();
}

void Exchange::sleep(std::size_t worker, bool for_packets,
                     std::optional<std::chrono::milliseconds> nap) {
    Seat& seat = seats_[worker];
    std::unique_lock lock{seat.mutex};
    if (std::exchange(seat.has_news, false)) return;
    seat.is_asleep = true;
    seat.naps = nap.has_value();
    seat.is_in_source = for_packets;
    const std::chrono::milliseconds patience = nap.value_or(Seconds{1});
    if (for_packets) {
        lock.unlock();
        seat.source.wait(patience);
        lock.lock();
    } else {
        seat.news.wait_for(lock, patience, [&] { return !seat.is_asleep; });
    }
    seat.is_asleep = seat.has_news = false;
}

void Exchange::abandon() {
    is_abandoned_ = true;
    for (Seat& seat : seats_) tell(seat, std::unique_lock{seat.mutex}, true);
}

}  // namespace hornbill
