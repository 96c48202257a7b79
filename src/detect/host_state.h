#pragma once

#include <atomic>
#include <unordered_map>

#include "base/pool.h"
#include "detect/counters.h"
#include "flow/capture_clock.h"
#include "flow/rate_meter.h"
#include "order/gate.h"
#include "protocol/announcement_table.h"
#include "protocol/range_table.h"
#include "rules/lists/dataset.h"
#include "rules/rule.h"

namespace hornbill {

class Journal;

// What a threshold, a tag or a bit remembers. All zero means nothing yet.
struct Tally {
    std::uint64_t count = 0;
    std::uint64_t next_alert = 0;  // of a backoff
    Time since{};
    Time until{};  // of a bit, or of a rate filter's action
};

// What rules have noted about one flow.
struct FlowNotes {
    struct Tallies {
        explicit Tallies(Memory& memory) : thresholds{&memory}, tags{&memory} {}

        PoolVector<std::pair<std::uint64_t, Tally>> thresholds;
        PoolVector<std::pair<Tag::Unit, Tally>> tags;
        Owned<std::array<RateMeter, 2>> rates;  // of the two ends, whatever their roles
    };

    explicit FlowNotes(Memory& memory) : variables{memory} {}

    Tallies& make_tallies() {
        if (!tallies) tallies = make_owned<Tallies>(variables.memory(), variables.memory());
        return *tallies;
    }

    FlowVariables variables;
    Owned<Tallies> tallies;  // few flows have any
};

// Tallies of hosts, pairs of hosts and rules, which are forgotten when their time is up.
class TallyTable {
public:
    struct Key {
        std::uint64_t owner;  // the threshold, tag or bit
        Address one, other;

        bool operator==(const Key&) const = default;
    };

    // A tally is wanted at the time `now` of the clock, and for at least `lifetime` more.
    struct Lease {
        Key key;
        Seconds now, lifetime;
    };

    explicit TallyTable(std::size_t memcap) : most_entries_{memcap / bytes_per_entry} {}

    Tally* find(const Key& key, Seconds now);
    // Null if it is new and the table is full.
    Tally* keep(const Lease& lease);
    // For any thread.
    std::size_t memory_held() const { return memory_held_.load(std::memory_order_relaxed); }

private:
    static constexpr std::size_t bytes_per_entry = 128;

    struct Hash {
        std::size_t operator()(const Key& key) const noexcept {
            return key.other.hash(key.one.hash(key.owner));
        }
    };
    struct Entry {
        Tally tally;
        Seconds kept_until;
    };

    Pool pool_;
    std::pmr::unordered_map<Key, Entry, Hash> entries_{&pool_};
    std::size_t most_entries_;
    std::atomic<std::size_t> memory_held_ = 0;
    Seconds next_sweep_{};
};

// A test or a change of the bit of a host or a pair.
struct BitUse {
    bool is_test() const {
        return command == HostBit::Command::is_set || command == HostBit::Command::is_not_set;
    }

    TallyTable::Lease lease;
    Tracked tracked{};
    HostBit::Command command{};
    Time now{};
    Seconds lifetime{};
};

enum class Stored : std::uint8_t { file, certificate };

// The state that workers share, and the gate to it.
struct SharedState {
    SharedState(std::size_t memory, std::size_t workers);

    TallyTable& table_for(Tracked tracked) { return tracked == Tracked::pair ? pairs : hosts; }
    // A change passes as a test, and a test changes nothing.
    bool holds(const BitUse& bit);
    void apply(const BitUse& bit);
    std::uint64_t next_number(Stored kind) {
        return ++(kind == Stored::file ? stored_files : stored_certificates);
    }

    Gate gate;
    Journal* journal = nullptr;  // if set, rules and parsers ask it instead
    std::size_t memcap;
    TallyTable hosts, pairs;  // apart, so that a scan of many pairs leaves room for hosts
    std::atomic<std::uint64_t> forgotten_bits = 0;
    RangeTable ranges;
    AnnouncementTable announcements;
    TallyTable vouchers{memcap};  // the pairs of hosts that may await a connection on any port
    std::uint64_t stored_files = 0, stored_certificates = 0;
};

// One worker's way to state across flows.
class HostState {
public:
    HostState(SharedState& shared, std::size_t worker, DetectCounters& counters)
        : shared_{shared}, worker_{worker}, counters_{counters} {}

    void advance(const Tick& tick) { now_ = tick; }
    void wait_for_turn() { shared_.gate.wait_for_turn(worker_); }

    Tally* find(std::uint64_t owner, Tracked tracked, const Endpoints& ends);
    TallyTable::Lease lease(std::uint64_t owner, Tracked tracked, const Packet& packet,
                            Seconds lifetime) const;
    // If memory is short, the tally is a fresh one that will not be remembered.
    Tally& keep(std::uint64_t owner, Tracked tracked, const Packet& packet, Seconds lifetime);

    void report(Stats& stats) const;

    // Tests a bit; one that writes passes.
    bool holds(const HostBit& bit, const Packet& packet);
    // Those of one rule. Returns whether its tests hold, and only then makes its changes.
    bool use(std::span<const HostBit> bits, const Packet& packet);
    Dataset::Outcome use(Dataset& set, Dataset::Use use, Bytes value);
    Journal* journal() const { return shared_.journal; }

    // These two are for an operator, and go by the latest tick.
    Seconds time_left(const VariableName& bit, const Address& host);
    // No lifetime clears it. Throws an Error if it cannot be set.
    void set_bit(const VariableName& bit, const Address& host, Seconds lifetime);

private:
    TallyTable& table_for(Tracked tracked);
    BitUse use_of(const HostBit& bit, const Packet& packet) const;

    SharedState& shared_;
    std::size_t worker_;
    DetectCounters& counters_;
    Tally forgotten_;
    Tick now_;
};

}  // namespace hornbill
