#include "detect/host_state.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "detect/journal.h"

namespace hornbill {
namespace {

TallyTable::Key tally_key(std::uint64_t owner, Tracked tracked, const Endpoints& ends) {
    switch (tracked) {
        case Tracked::source: return {owner, ends.source, {}};
        case Tracked::destination: return {owner, ends.destination, {}};
        case Tracked::pair:
            return {owner, std::min(ends.source, ends.destination),
                    std::max(ends.source, ends.destination)};
        default: return {owner, {}, {}};
    }
}

std::uint64_t owner_of(const VariableName& bit) { return std::bit_cast<std::uintptr_t>(&bit); }

}  // namespace

// An entry past its time counts as absent, so it never shows when a sweep came by.
Tally* TallyTable::find(const Key& key, Seconds now) {
    const auto found = entries_.find(key);
    return found == entries_.end() || found->second.kept_until < now ? nullptr
                                                                     : &found->second.tally;
}

Tally* TallyTable::keep(const Lease& lease) {
    const Key& key = lease.key;
    const Seconds now = lease.now;
    // It covers the disorder that packets' times may have against the clock.
    constexpr Seconds margin = CaptureClock::longest_jitter + Seconds{1};
    if (now >= next_sweep_) {
        std::erase_if(entries_, [&](const auto& entry) { return entry.second.kept_until < now; });
        next_sweep_ = now + margin;
    }
    if (entries_.size() >= most_entries_ && !entries_.contains(key)) return nullptr;
    Entry& entry = entries_[key];
    memory_held_.store(entries_.size() * bytes_per_entry, std::memory_order_relaxed);
    if (entry.kept_until < now) entry.tally = {};
    entry.kept_until = now + lease.lifetime + margin;
    return &entry.tally;
}

SharedState::SharedState(std::size_t memory, std::size_t workers)
    : gate{workers}, memcap{memory}, hosts{memcap}, pairs{memcap} {}

bool SharedState::holds(const BitUse& bit) {
    if (!bit.is_test()) return true;
    const Tally* tally = table_for(bit.tracked).find(bit.lease.key, bit.lease.now);
    return (tally != nullptr && bit.now < tally->until) ==
           (bit.command == HostBit::Command::is_set);
}

void SharedState::apply(const BitUse& bit) {
    using enum HostBit::Command;
    if (bit.is_test()) return;
    Tally* tally = table_for(bit.tracked).keep(bit.lease);
    if (tally == nullptr) {
        ++forgotten_bits;
        return;
    }
    const bool on = bit.command == set || (bit.command == toggle && bit.now >= tally->until);
    tally->until = on ? bit.now + bit.lifetime : Time{};
}

TallyTable& HostState::table_for(Tracked tracked) {
    wait_for_turn();
    return shared_.table_for(tracked);
}

Tally* HostState::find(std::uint64_t owner, Tracked tracked, const Endpoints& ends) {
    return table_for(tracked).find(tally_key(owner, tracked, ends), now_.elapsed);
}

TallyTable::Lease HostState::lease(std::uint64_t owner, Tracked tracked, const Packet& packet,
                                   Seconds lifetime) const {
    return {tally_key(owner, tracked, packet.ends), now_.elapsed, lifetime + now_.doubtful};
}

Tally& HostState::keep(std::uint64_t owner, Tracked tracked, const Packet& packet,
                       Seconds lifetime) {
    if (Tally* tally = table_for(tracked).keep(lease(owner, tracked, packet, lifetime)))
        return *tally;
    ++counters_["unseen.state_memcap"];
    return forgotten_ = {};
}

void HostState::report(Stats& stats) const {
    if (worker_ != 0) return;
    stats.add("unseen.state_memcap", shared_.forgotten_bits);
    stats.add("ippair.memuse", shared_.pairs.memory_held());
    stats.add("host.memuse", shared_.hosts.memory_held());
}

// A journal is read by other processes, where the bit's name lies elsewhere.
BitUse HostState::use_of(const HostBit& bit, const Packet& packet) const {
    const std::uint64_t owner =
        shared_.journal != nullptr ? TextHash{}(bit.name->text) >> 1U : owner_of(*bit.name);
    return {lease(owner, bit.tracked, packet, bit.lifetime), bit.tracked, bit.command,
            packet.time(), bit.lifetime};
}

bool HostState::holds(const HostBit& bit, const Packet& packet) {
    const BitUse use = use_of(bit, packet);
    if (use.is_test()) wait_for_turn();
    return shared_.holds(use);
}

bool HostState::use(std::span<const HostBit> bits, const Packet& packet) {
    if (shared_.journal != nullptr) {
        std::vector<BitUse> uses;
        for (const HostBit& bit : bits) uses.push_back(use_of(bit, packet));
        return shared_.journal->use_bits(uses);
    }
    if (!std::ranges::all_of(bits, [&](const HostBit& bit) { return holds(bit, packet); }))
        return false;
    for (const HostBit& bit : bits)
        if (const BitUse use = use_of(bit, packet); !use.is_test())
            shared_.gate.defer(worker_, [&shared = shared_, use] { shared.apply(use); });
    return true;
}

Dataset::Outcome HostState::use(Dataset& set, Dataset::Use use, Bytes value) {
    if (set.written_by_rules || set.is_being_edited) {
        if (shared_.journal != nullptr) return shared_.journal->use_set(set, use, value);
        wait_for_turn();
    }
    return set.use(use, value);
}

Seconds HostState::time_left(const VariableName& bit, const Address& host) {
    const Tally* tally = table_for(Tracked::source).find({owner_of(bit), host, {}}, now_.elapsed);
    if (tally == nullptr || tally->until <= now_.time) return {};
    return std::chrono::ceil<Seconds>(tally->until - now_.time);
}

void HostState::set_bit(const VariableName& bit, const Address& host, Seconds lifetime) {
    if (lifetime == Seconds{} && time_left(bit, host) == Seconds{}) return;
    if (now_.time == Time{}) throw Error{"no packet has told the time yet"};
    Tally* tally = table_for(Tracked::source)
                       .keep({{owner_of(bit), host, {}}, now_.elapsed, lifetime + now_.doubtful});
    if (tally == nullptr) throw Error{"couldn't create host: host.memcap is reached"};
    tally->until = lifetime == Seconds{} ? Time{} : now_.time + lifetime;
}

}  // namespace hornbill
