#pragma once

#include <memory_resource>
#include <optional>
#include <vector>

#include "base/stats.h"
#include "capture/source.h"
#include "decode/packet.h"
#include "flow/capture_clock.h"
#include "flow/verdict.h"
#include "order/event_buffer.h"

namespace hornbill {

class RuleIdMap;

// What goes round: the reader fills it, each worker does its share, and the writer empties it.
struct Batch {
    struct Item {
        Layer layer;
        std::uint64_t serial = 0;
        const Packet* decoded = nullptr;  // by the decode thread, if there is one
    };
    struct TickItem {
        Tick tick;
        std::uint64_t serial;
    };
    // The end of the input is a last tick. It takes many batches, so that the records of all the
    // flows that are left never have to be in memory at once.
    struct Closing {
        TickItem last;
        std::uint64_t flows_before;  // a first step
    };

    struct Ruling {
        const Layer* layer;
        Verdict verdict;
        std::string rewritten;  // the verdict's own view of this has ended
    };

    Batch(std::size_t workers, std::size_t logs)
        : items(workers), rulings(workers), stats(workers) {
        for (std::size_t worker = 0; worker < workers; ++worker) events.emplace_back(logs);
    }

    // Only what must be acted on is kept, and nothing is ever done about a packet in a file.
    void note_verdict(std::size_t worker, const Item& item, const Verdict& verdict) {
        if (block.is_live && (verdict.dropped || verdict.bypass ||
                              verdict.rejected != Rejected::nobody || !verdict.rewritten.empty()))
            rulings[worker].push_back({&item.layer, verdict, std::string{verdict.rewritten}});
    }

    Block block;
    std::pmr::monotonic_buffer_resource derived_bytes;  // of tunnels and reassembled datagrams
    std::vector<TickItem> ticks;                        // for every worker
    std::vector<Packet> decoded;
    std::optional<Closing> closing;
    std::uint64_t next_serial = 0;
    std::uint64_t first_packet = 0;  // the number of the block's first
    bool is_last = false;
    bool ends_interval = false;         // of the stats
    std::uint64_t request = 0;          // the number of the one that it carries, if any
    const RuleIdMap* id_map = nullptr;  // the workers adopt it first
    std::optional<Stats> reader_stats;  // if set, the workers add theirs

    // One of each for each worker.
    std::vector<std::vector<Item>> items;
    std::vector<std::vector<Ruling>> rulings;
    std::vector<EventBuffer> events;
    std::vector<Stats> stats;
};

}  // namespace hornbill
