#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <random>
#include <tuple>
#include <vector>

#include "base/pool.h"
#include "base/prefetch.h"
#include "flow/capture_clock.h"
#include "flow/flow.h"
#include "flow/pair_counts.h"

namespace hornbill {

enum class Among : std::uint8_t { all, sessions };

// One worker's flows, each a `Held`. They are found through open addressing, and wait for their
// end in one queue for each timeout, in the order in which they were last touched. Those of a pair
// of hosts that has very many have queues of their own.
template <std::derived_from<Flow> Held>
class FlowTable {
    struct Entry;

public:
    // The flow to give up when memory is short, if any.
    struct Worst {
        Held* flow = nullptr;
        unsigned rank = 0;            // the lowest goes first
        std::uint64_t staleness = 0;  // by this table's own clock, so that tables can be compared
        std::size_t alike = 0;        // how many flows are in its queue
        std::size_t kept = 0;         // how many are out of the question, for being connected
    };

    // `share` is about how many flows it has when all tables are full.
    FlowTable(const FlowSettings& settings, Memory& memory, std::size_t share = 0)
        : settings_{settings}, memory_{memory}, share_{share} {}
    FlowTable(const FlowTable&) = delete;
    FlowTable& operator=(const FlowTable&) = delete;
    ~FlowTable() {
        for (const Slot& slot : slots_)
            if (slot.entry != nullptr) destroy(slot.entry);
    }

    std::size_t size() const { return size_; }

    // These two ask for the memory that `find` will read. The first returns the key's hash, and the
    // second the flow that has it, which is nearly always the key's.
    std::uint64_t prefetch_slot(const FlowKey& key) const {
        const std::uint64_t hash = key.hash(seed_);
        prefetch(&slots_[home(hash)], 1);
        return hash;
    }
    const Held* prefetch_flow(std::uint64_t hash) const {
        std::size_t at = home(hash);
        while (slots_[at].entry != nullptr && slots_[at].hash != hash) at = next(at);
        if (slots_[at].entry != nullptr) prefetch(slots_[at].entry, sizeof(Entry));
        return slots_[at].entry;
    }

    Held* find(const FlowKey& key) const { return find(key, key.hash(seed_)); }
    Held* find(const FlowKey& key, std::uint64_t hash) const {
        for (std::size_t at = home(hash); slots_[at].entry != nullptr; at = next(at))
            if (slots_[at].hash == hash && slots_[at].entry->key == key) return slots_[at].entry;
        return nullptr;
    }

    // `Held` is constructed from the arguments. Its key must be new.
    template <typename... Arguments>
    Held& insert(Arguments&&... arguments) {
        if (3 * ++size_ > 2 * slots_.size()) grow();
        auto* entry =
            new (memory_.allocate(sizeof(Entry))) Entry(std::forward<Arguments>(arguments)...);
        place({entry->key.hash(seed_), entry});
        pairs_.add(entry->ends);
        enqueue(*entry);
        return *entry;
    }

    void erase(Held& flow) {
        auto& entry = static_cast<Entry&>(flow);
        std::size_t hole = home(entry.key.hash(seed_));
        while (slots_[hole].entry != &entry) hole = next(hole);
        // Later slots move back over the hole, so that no search ends at it too soon.
        for (std::size_t at = next(hole); slots_[at].entry != nullptr; at = next(at)) {
            if (distance(home(slots_[at].hash), at) < distance(hole, at)) continue;
            slots_[hole] = slots_[at];
            hole = at;
        }
        slots_[hole] = {};
        dequeue(entry);
        pairs_.remove(entry.ends);
        destroy(&entry);
        --size_;
    }

    // Restarts the flow's timeout, after a packet that may have changed its state.
    void touch(Held& flow) {
        auto& entry = static_cast<Entry&>(flow);
        if (entry.touched == stamp_ && entry.kind == kind_of(entry)) return;
        dequeue(entry);
        enqueue(entry);
    }

    // For a packet of this time. The ticks must agree, since each direction may have its own clock.
    bool is_stale(const Held& flow, Time now) const {
        const Seconds timeout = timeout_of(kind_of(flow));
        return now >= flow.last_seen + timeout && idle_time(flow) + Seconds{1} >= timeout;
    }
    // Whether it has timed out, if the doubtful pauses were real.
    bool is_overdue(const Held& flow) const { return idle_time(flow) > timeout_of(kind_of(flow)); }

    // Lists the flows that have timed out by this tick, oldest first, for the caller to erase.
    void advance(const Tick& tick, std::vector<Held*>& expired) {
        stamp_ = tick.stamp();
        // The stamp falls back when a pause turns out to have been none.
        for (const Queue& queue : queues_)
            for (Entry* entry = queue.newest; entry != nullptr && entry->touched > stamp_;
                 entry = entry->older)
                entry->touched = stamp_;
        list(expired, [&](const Entry& entry) {
            return tick.elapsed - entry.touched > timeout_of(entry.kind);
        });
    }
    // Visits, once, each flow that has had no packet for so long.
    template <typename Visit>
    void for_each_newly_idle(Seconds pause, Visit visit) {
        for (Queue& queue : queues_)
            for (; queue.busy != nullptr && stamp_ - queue.busy->touched >= pause;
                 queue.busy = queue.busy->newer)
                visit(static_cast<Held&>(*queue.busy));
    }
    void list_all(std::vector<Held*>& all) const {
        all.reserve(size_);
        list(all, [](const Entry&) { return true; });
    }

    template <typename Visit>
    void for_each(Visit visit) {
        for (const Slot& slot : slots_)
            if (slot.entry != nullptr) visit(static_cast<Held&>(*slot.entry));
    }

    // Flows that are not connected go before those that are; then those of a heavy pair; then the
    // nearest to its timeout. But new flows must live to finish their handshake, so queues with
    // only a small share of the flows come last. `serial` is that of the present packet.
    Worst least_worth_keeping(Among among, bool keeps_connected, std::uint64_t serial) const {
        constexpr unsigned last_rank = 4;
        const auto order = [&](const Worst& each) {
            const auto& entry = static_cast<const Entry&>(*each.flow);
            const Seconds deadline = entry.touched + timeout_of(entry.kind);
            return std::tuple{each.rank, each.rank == last_rank ? Seconds{} : deadline,
                              ~each.staleness};
        };
        Worst worst;
        std::size_t kept = 0;
        for (const Queue& queue : queues_) {
            Entry* const entry = queue.oldest;
            if (entry == nullptr || (among == Among::sessions && !entry->has_session)) continue;
            const bool is_connected =
                entry->state == FlowState::established || entry->state == FlowState::bypassed;
            if (is_connected && keeps_connected) {
                kept += queue.size;
                continue;
            }
            const unsigned rank = (is_connected ? 2U : 0U) + (entry->is_of_heavy_pair ? 0U : 1U);
            const Worst each{entry, queue.size < (size_ / 16) + 4 ? last_rank : rank,
                             staleness(*entry, serial), queue.size};
            if (worst.flow == nullptr || order(each) < order(worst)) worst = each;
        }
        worst.kept = kept;
        return worst;
    }

private:
    struct Entry : Held {
        using Held::Held;
        // These two come first, where they fit in the padding of `Held`.
        std::uint8_t kind : 7 = 0;
        bool is_of_heavy_pair : 1 = false;
        Entry* older = nullptr;
        Entry* newer = nullptr;
        Seconds touched{};
    };
    struct Slot {
        std::uint64_t hash = 0;
        Entry* entry = nullptr;
    };
    struct Queue {
        Entry* oldest = nullptr;
        Entry* newest = nullptr;
        Entry* busy = nullptr;  // the oldest that has not been found idle
        std::size_t size = 0;
    };

    Seconds idle_time(const Held& flow) const {
        return stamp_ - static_cast<const Entry&>(flow).touched;
    }

    // The seconds that it has been idle, and as their fraction its age in serials.
    std::uint64_t staleness(const Held& flow, std::uint64_t serial) const {
        constexpr std::uint64_t second = 1U << 30U;
        return (static_cast<std::uint64_t>(idle_time(flow).count()) * second) +
               std::min(serial - flow.first_serial, second - 1);
    }

    // The classes of timeout, and those of TCP again for flows without a session.
    static constexpr std::size_t kinds = FlowSettings::timeout_classes + 4;

    static std::size_t kind_of(const Flow& flow) {
        const auto state = static_cast<std::size_t>(flow.state);
        switch (flow.ends.protocol) {
            case ip_protocol::tcp: return flow.has_session ? state : 16 + state;
            case ip_protocol::udp: return 4 + state;
            case ip_protocol::icmp: return 8 + state;
            default: return 12 + state;
        }
    }
    Seconds timeout_of(std::size_t kind) const {
        return settings_.timeouts[kind % FlowSettings::timeout_classes];
    }
    Queue& queue_of(const Entry& entry) {
        return queues_[entry.kind + (entry.is_of_heavy_pair ? kinds : 0)];
    }

    std::size_t home(std::uint64_t hash) const { return hash & (slots_.size() - 1); }
    std::size_t next(std::size_t at) const { return home(at + 1); }
    std::size_t distance(std::size_t from, std::size_t to) const { return home(to - from); }

    void place(Slot slot) {
        std::size_t at = home(slot.hash);
        while (slots_[at].entry != nullptr) at = next(at);
        slots_[at] = slot;
    }

    void grow() {
        const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
        for (const Slot& slot : old)
            if (slot.entry != nullptr) place(slot);
    }

    void enqueue(Entry& entry) {
        entry.touched = stamp_;
        static_assert(kinds <= 0x7f);
        entry.kind = kind_of(entry) & 0x7fU;
        entry.is_of_heavy_pair = pairs_[entry.ends] > 2 + (std::max(size_, share_) / 32);
        Queue& queue = queue_of(entry);
        ++queue.size;
        entry.older = queue.newest;
        entry.newer = nullptr;
        (queue.newest != nullptr ? queue.newest->newer : queue.oldest) = &entry;
        queue.newest = &entry;
        if (queue.busy == nullptr) queue.busy = &entry;
    }

    void dequeue(Entry& entry) {
        Queue& queue = queue_of(entry);
        --queue.size;
        if (queue.busy == &entry) queue.busy = entry.newer;
        (entry.older != nullptr ? entry.older->newer : queue.oldest) = entry.newer;
        (entry.newer != nullptr ? entry.newer->older : queue.newest) = entry.older;
    }

    template <typename Wanted>
    void list(std::vector<Held*>& flows, Wanted wanted) const {
        flows.clear();
        for (const Queue& queue : queues_)
            for (Entry* entry = queue.oldest; entry != nullptr && wanted(*entry);
                 entry = entry->newer)
                flows.push_back(entry);
        std::ranges::sort(flows, {}, &Flow::first_serial);
    }

    void destroy(Entry* entry) {
        entry->~Entry();
        memory_.deallocate(entry, sizeof(Entry));
    }

    const FlowSettings& settings_;
    Memory& memory_;
    std::size_t share_;
    // Keeps strangers from choosing keys that collide. It decides nothing that shows in a log.
    std::uint64_t seed_ = mix(std::random_device{}(), std::random_device{}());
    std::vector<Slot> slots_ = std::vector<Slot>(1024);
    std::array<Queue, 2 * kinds> queues_{};
    PairCounts pairs_;
    std::size_t size_ = 0;
    Seconds stamp_{};
};

}  // namespace hornbill
