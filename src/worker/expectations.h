#pragma once

#include <optional>
#include <unordered_map>

#include "detect/host_state.h"
#include "protocol/announcement_table.h"
#include "worker/hint.h"

namespace hornbill {

// One worker's way to the announced connections, which are behind the gate. A new flow cannot wait
// there just to learn that it is not announced, so it takes a turn only if it matches a hint. All
// workers get all hints, and an announcement is kept only if one covers it. So a turn that a worker
// takes in vain, or is spared, changes nothing.
//
// A hint for any port would send all new flows of a proxy to the gate, and any stray byte may give
// one. So it holds only if the segment's own worker vouches for it, and the others drop it when
// their first turn shows that none has.
//
// Readers cannot foresee what is announced in a decrypted stream. That is always kept, for another
// such stream, which always takes a turn.
//
// Without order, workers hear of no hints but their own, and ask the table's filter instead.
class Expectations {
public:
    using Announcement = AnnouncementTable::Announcement;

    Expectations(Memory& memory, SharedState& shared, std::size_t worker)
        : shared_{shared}, worker_{worker}, hints_{&memory} {}

    void advance(const Tick& tick);
    // Before the packet that gave it.
    void note(const Hint& hint);
    // Whether this packet gave a hint for any port.
    bool is_vague(std::uint64_t serial) const { return serial == vague_serial_; }
    // It belongs to a flow that may well announce something.
    void vouch_for(const Flow& flow);

    void add(const Flow& parent, ProtocolId protocol, Conversation& conversation,
             const Requests::Expectation& request, bool is_decrypted = false);
    // Whether `take` would wait for a turn.
    bool may_await(const Flow& flow) const;
    std::optional<Announcement> take(const Flow& flow);
    std::optional<Announcement> take_decrypted(const Flow& flow);

private:
    static constexpr Seconds lifetime{300};
    // A hint covers the announcements of one lifetime, to the end of theirs.
    static constexpr Seconds hint_lifetime = 2 * lifetime;
    static constexpr std::size_t most_hints = 32'768;

    using Deadline = std::optional<Seconds>;  // by the clock; none is before any
    struct Lead {
        Seconds until;
        bool is_dropped = false;
    };

    std::optional<Announcement> take_at(const Rendezvous& place, const Flow& flow);
    Deadline hinted_until(const Rendezvous& place) const;
    Deadline vouched_until(const Rendezvous& pair);

    SharedState& shared_;
    std::size_t worker_;
    Tick now_;
    std::pmr::unordered_map<std::uint64_t, Lead> hints_;  // by the hash of their place
    Deadline all_hinted_until_;                           // since there were too many
    Seconds next_sweep_{};
    std::optional<std::uint64_t> vague_serial_;
};

}  // namespace hornbill
