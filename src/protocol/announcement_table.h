#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>

#include "base/lru_map.h"
#include "decode/packet.h"
#include "protocol/protocol_list.h"

namespace hornbill {

// Where a connection is awaited: between two hosts, of which either may be the server.
struct Rendezvous {
    Rendezvous(const Endpoints& ends, std::uint16_t port, bool decrypted = false)
        : server_port{port},
          is_decrypted{decrypted},
          low{std::min(ends.source, ends.destination)},
          high{std::max(ends.source, ends.destination)} {}

    std::uint64_t hash() const { return high.hash(low.hash(server_port)); }
    auto operator<=>(const Rendezvous&) const = default;

    std::uint16_t server_port;
    bool is_decrypted;  // both the announcement and what it is about
    Address low, high;
};

// The connections that parsers have announced, such as FTP's for data, until they come.
class AnnouncementTable {
public:
    static constexpr std::size_t most_announcements = 16'384;

    struct Announcement {
        ProtocolId protocol;
        std::string note;
        std::uint64_t parent;  // the id of the flow that made it
        Time time;
        Seconds kept_until;  // by the clock
    };

    // Returns false if one that is still awaited had to give way.
    bool add(const Rendezvous& place, Announcement announcement, Seconds now);
    std::optional<Announcement> take(const Rendezvous& place, Seconds now);

    // These two are for any thread.
    bool may_have(const Rendezvous& place) const {
        return counts_[slot_of(place)].load(std::memory_order_relaxed) != 0;
    }
    std::size_t size() const { return size_.load(std::memory_order_relaxed); }

private:
    static constexpr std::size_t slots = 4 * most_announcements;

    static std::size_t slot_of(const Rendezvous& place) { return place.hash() % slots; }
    std::optional<Announcement> remove(Rendezvous place);

    LruMap<Rendezvous, Announcement> table_{*std::pmr::new_delete_resource(), most_announcements};
    std::array<std::atomic<std::uint16_t>, slots> counts_{};
    std::atomic<std::size_t> size_ = 0;
};

}  // namespace hornbill
