#pragma once

#include <memory_resource>
#include <optional>
#include <vector>

#include "base/stats.h"
#include "capture/source.h"
#include "decode/decoder.h"
#include "flow/capture_clock.h"
#include "flow/verdict.h"
#include "order/event_buffer.h"
#include "worker/hint.h"

namespace hornbill {

class RuleIdMap;

// What goes round: a reader fills it, each worker does its share, and a writer empties it.
struct Batch {
    struct Item {
        Layer layer;
        std::uint64_t serial = 0;
        // Outer packets of a tunnel that have the same number here differ only in size and time.
        std::uint32_t likeness = 0;
        std::uint32_t flow_hash = 0;
    };
    struct TickItem {
        Tick tick;
        std::uint64_t serial;
        // It may end so many flows that the workers pause now and then, to have them written.
        bool is_crowded;
    };
    struct Ruling {
        const Layer* layer;
        Verdict verdict;
        std::string rewritten;  // the verdict's own view of this has ended
    };
    // One worker's.
    struct alignas(64) Share {
        // Into the batch's items, in the order of their serials. A train of packets may give all to
        // one worker, so lists of the items themselves would grow to a whole batch for each.
        std::vector<std::uint32_t> indexes;
        std::vector<Ruling> rulings;
        Stats stats;
        std::optional<std::uint64_t> paused;  // what it has passed to `Worker::Pause`
    };
    struct FlowSample {
        std::uint64_t serial;
        std::uint32_t hash;
    };

    // Each packet has serials for a tick before it and for its layers, so that they can be given
    // out before either is known.
    static constexpr std::uint64_t serials_of_a_packet = 512;

    Batch(std::size_t workers, std::size_t logs) : shares(workers), horizons(workers, UINT64_MAX) {
        for (std::size_t worker = 0; worker < workers; ++worker) events.emplace_back(logs, workers);
    }

    std::uint64_t serial_before(std::size_t packet) const {
        return first_serial + ((packet + 1) * serials_of_a_packet);
    }
    std::uint64_t next_serial() const { return serial_before(block.packets.size()); }
    bool is_for_all() const { return !ticks.empty() || !hints.empty() || closing || reader_stats; }

    Item& add_item(std::size_t worker) {
        shares[worker].indexes.push_back(static_cast<std::uint32_t>(items.size()));
        return items.emplace_back();
    }
    void clear_items() {
        items.clear();
        for (Share& share : shares) share.indexes.clear();
    }
    Packet packet_of(const Item& item, const DecoderSettings& settings) const {
        return decoded.empty() ? decode(item.layer, settings)
                               : decoded[static_cast<std::size_t>(&item - items.data())];
    }

    // Only what must be acted on is kept, and nothing is ever done about a packet in a file.
    void note_verdict(std::size_t worker, const Item& item, const Verdict& verdict) {
        if (block.is_live && (verdict.dropped || verdict.bypass || verdict.mark.mask != 0 ||
                              verdict.rejected != Rejected::nobody || !verdict.rewritten.empty()))
            shares[worker].rulings.push_back(
                {&item.layer, verdict, std::string{verdict.rewritten}});
    }

    Block block;
    bool is_last = false;            // it has no packets
    std::uint64_t first_packet = 0;  // the number of the block's first
    std::uint64_t first_serial = 0;

    // From the dealer.
    std::vector<Item> items;
    std::vector<Packet> decoded;  // each of those, if there is a thread for that
    std::vector<Share> shares;
    std::pmr::monotonic_buffer_resource derived_bytes;  // of tunnels and reassembled datagrams
    std::vector<std::size_t> undealt;                   // packets that depend on those before
    std::vector<FlowSample> samples;

    // For every worker.
    std::vector<TickItem> ticks;
    std::vector<Hint> hints;
    std::optional<TickItem> closing;    // the end of the input is a last tick
    bool ends_interval = false;         // of the stats
    std::uint64_t request = 0;          // the number of the one that it carries, if any
    const RuleIdMap* id_map = nullptr;  // the workers adopt it first
    std::optional<Stats> reader_stats;  // if set, the workers add theirs

    std::vector<std::size_t> busy;        // the workers that it has gone to
    std::vector<std::uint64_t> horizons;  // by worker; see `Gate::enter`
    std::vector<EventBuffer> events;      // by worker
};

}  // namespace hornbill
