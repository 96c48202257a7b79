#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/direction.h"
#include "base/named.h"
#include "base/pool.h"
#include "protocol/file.h"
#include "protocol/limits.h"
#include "protocol/scan_pace.h"

namespace hornbill {

// How far one direction of a transaction has come: an index into its protocol's `stages`.
using Progress = std::uint8_t;

// For a buffer or keyword, the progress of a direction in which it does not exist.
inline constexpr Progress never = UINT8_MAX;

// A rule that has matched in part, or in full and must not alert again.
struct PartialMatch {
    static constexpr std::uint32_t finished_with = UINT32_MAX;  // in place of `checks_passed`

    bool is_open() const { return checks_passed != finished_with; }

    std::uint32_t rule;
    std::uint32_t checks_passed;  // all of those before this one
};

// The unit that rules match and outputs log: a request with its response, or a lone message.
// Each protocol derives its own. The engine frees it once it is complete, inspected and logged.
class Transaction {
public:
    explicit Transaction(Memory& memory) : files{&memory}, notes{memory} {}
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    virtual ~Transaction() = default;

    // For a protocol that carries another, as HTTP/2 does DNS: the message that the other's
    // keywords read. Null if there is none.
    virtual const Transaction* carried(Direction /*direction*/) const { return nullptr; }
    // What a sticky buffer of the shape `body` reads.
    virtual Body* body(Direction /*direction*/) { return nullptr; }

    // Its `body`, or else the content of its first file. Null if it has neither.
    const Body* content(Direction direction) const {
        // NOLINTNEXTLINE(*-const-cast): nothing is changed through it
        if (const Body* own = const_cast<Transaction*>(this)->body(direction)) return own;
        for (const Owned<File>& file : files)
            if (file->direction() == direction) return &file->content;
        return nullptr;
    }

    void advance(Direction direction, Progress reached) {
        if (reached <= progress[direction]) return;
        progress[direction] = reached;
        notes.changed[direction] = true;
    }

    // The buffers that were ready at `stage` have grown since, and need another look.
    void reopen(Direction direction, Progress stage) {
        notes.scanned[direction] = std::min(notes.scanned[direction], stage);
        notes.changed[direction] = true;
    }

    File& open_file(Direction direction, Bytes name, const File::Settings& settings) {
        Memory& memory = *files.get_allocator().resource();
        if (name.size() > File::longest_name) hit(CommonLimit{"file_name_length"});
        notes.changed[direction] = notes.has_new_file[direction] = true;
        return *files.emplace_back(make_owned<File>(memory, memory, direction, name, settings));
    }

    // The name is one of the protocol's `events`.
    template <const auto& names>
    void raise(Named<names> event) {
        static_assert(names.size() <= most_events);
        events.insert(event.index());
    }

    void hit(const CounterRow& limit) const {
        if (notes.limits_hit != nullptr) notes.limits_hit->add(limit);
    }

    static constexpr std::size_t most_events = 128;

    std::uint64_t id = 0;  // counts from 0 in each flow
    PerDirection<Progress> progress;
    // Set for a lone message, which is not inspected in the other direction.
    std::optional<Direction> only_direction;
    bool little_endian = false;  // the byte order of its buffers, for the option `dce`
    IndexSet<most_events> events;
    PoolVector<Owned<File>> files;

    // The engine's notes. A parser sets at most `changed` and `logging_disabled`.
    struct Notes {
        explicit Notes(Memory& memory)
            : partial_matches{PoolVector<PartialMatch>{&memory},
                              PoolVector<PartialMatch>{&memory}} {}

        PerDirection<PoolVector<PartialMatch>> partial_matches;  // sorted by rule
        LimitsHit* limits_hit = nullptr;  // its flow's; a carried message has none
        IndexSet<most_events> logged_events;
        std::uint64_t bits = 0;  // those of `xbits` with `track tx`
        PerDirection<ScanPace> pace;
        std::uint32_t slot = 0;           // in its `TransactionList`
        std::uint32_t logged_by = 0;      // a bit for each output
        PerDirection<Progress> scanned;   // buffers of earlier stages need no more scans
        PerDirection<bool> changed;       // since it was last inspected
        PerDirection<bool> inspected;     // for the last time
        PerDirection<bool> has_new_file;  // since it was last inspected
        PerDirection<bool> stores_files;  // a rule has asked for all of them
        // A rule has asked for any, so `Demand::file_store_depth` applies.
        PerDirection<bool> stores_a_file;
        PerDirection<bool> stores_certificates;  // a rule has asked for it, and it is not yet done
        bool logging_disabled = false;
    } notes;
};

}  // namespace hornbill
