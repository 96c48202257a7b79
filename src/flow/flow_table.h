#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <random>
#include <vector>

#include "base/pool.h"
#include "base/prefetch.h"
#include "flow/capture_clock.h"
#include "flow/flow.h"

namespace hornbill {

// One worker's flows, each a `Held`. They are found through open addressing, and wait for their
// end in one queue for each timeout, in the order in which they were last touched.
template <std::derived_from<Flow> Held>
class FlowTable {
    struct Entry;

public:
    FlowTable(const FlowSettings& settings, Memory& memory)
        : settings_{settings}, memory_{memory} {}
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
        destroy(&entry);
        --size_;
    }

    // Restarts the flow's timeout, after a packet that may have changed its state.
    void touch(Held& flow) {
        auto& entry = static_cast<Entry&>(flow);
        if (entry.touched == stamp_ && entry.queue == timeout_class(entry)) return;
        dequeue(entry);
        enqueue(entry);
    }

    // For a packet of this time. The ticks must agree, since each direction may have its own clock.
    bool is_stale(const Held& flow, Time now) const {
        const Seconds timeout = settings_.timeouts[timeout_class(flow)];
        return now >= flow.last_seen + timeout && idle_time(flow) + Seconds{1} >= timeout;
    }
    // Whether it has timed out, if the doubtful pauses were real.
    bool is_overdue(const Held& flow) const {
        return idle_time(flow) > settings_.timeouts[timeout_class(flow)];
    }

    // Lists the flows that have timed out by this tick, oldest first, for the caller to erase.
    void advance(const Tick& tick, std::vector<Held*>& expired) {
        stamp_ = tick.stamp();
        // The stamp falls back when a pause turns out to have been none.
        for (const Queue& queue : queues_)
            for (Entry* entry = queue.newest; entry != nullptr && entry->touched > stamp_;
                 entry = entry->older)
                entry->touched = stamp_;
        list(expired, [&](const Entry& entry) {
            return tick.elapsed - entry.touched > settings_.timeouts[entry.queue];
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

    // The flow to give up when memory is short: the nearest to its timeout. There must be one.
    Held& least_worth_keeping() const { return nearest_to_timeout(queues_); }
    Held& tcp_least_worth_keeping() const {
        return nearest_to_timeout(std::span{queues_}.first(4));
    }

private:
    struct Entry : Held {
        using Held::Held;
        Entry* older = nullptr;
        Entry* newer = nullptr;
        Seconds touched{};
        std::size_t queue = 0;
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

    static std::size_t timeout_class(const Flow& flow) {
        const auto state = static_cast<std::size_t>(flow.state);
        switch (flow.ends.protocol) {
            case ip_protocol::tcp: return state;
            case ip_protocol::udp: return 4 + state;
            case ip_protocol::icmp: return 8 + state;
            default: return 12 + state;
        }
    }

    // New flows have the shortest timeout, and in a table full of others none would live to finish
    // its handshake. So a queue with only a small share of the flows is spared.
    Held& nearest_to_timeout(std::span<const Queue> queues) const {
        const std::size_t small_share =
            std::min((size_ / 16) + 4, std::ranges::max(queues, {}, &Queue::size).size);
        const auto deadline = [&](const Queue& queue) {
            if (queue.size < small_share) return Seconds::max();
            return queue.oldest->touched + settings_.timeouts[queue.oldest->queue];
        };
        return *std::ranges::min(queues, {}, deadline).oldest;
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
        entry.queue = timeout_class(entry);
        Queue& queue = queues_[entry.queue];
        ++queue.size;
        entry.older = queue.newest;
        entry.newer = nullptr;
        (queue.newest != nullptr ? queue.newest->newer : queue.oldest) = &entry;
        queue.newest = &entry;
        if (queue.busy == nullptr) queue.busy = &entry;
    }

    void dequeue(Entry& entry) {
        Queue& queue = queues_[entry.queue];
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
    // Keeps strangers from choosing keys that collide. It decides nothing that shows in a log.
    std::uint64_t seed_ = mix(std::random_device{}(), std::random_device{}());
    std::vector<Slot> slots_ = std::vector<Slot>(1024);
    std::array<Queue, FlowSettings::timeout_classes> queues_{};
    std::size_t size_ = 0;
    Seconds stamp_{};
};

}  // namespace hornbill
