#pragma once

#include <optional>

#include "base/lru_map.h"
#include "flow/flow.h"
#include "protocol/protocol_list.h"

namespace hornbill {

// The connections that a parser has announced, such as FTP's for data, until they come.
class Expectations {
public:
    struct Announcement {
        ProtocolId protocol;
        ByteBuffer note;
        std::uint64_t parent;  // the id of the flow that made it
        Time time;
    };

    explicit Expectations(Memory& memory) : table_{memory, most_announcements} {}

    // Returns false if one that is still awaited had to give way.
    bool add(const Flow& parent, std::uint16_t server_port, ProtocolId protocol, ByteBuffer note) {
        const Key key = key_of(parent, server_port);
        const bool has_room = !table_.full() || table_.find(key) != nullptr ||
                              parent.last_seen > table_.begin()->second.time + lifetime;
        table_.put(key, {protocol, std::move(note), parent.id, parent.last_seen});
        return has_room;
    }
    std::size_t size() const { return table_.size(); }

    std::optional<Announcement> take(const Flow& flow) {
        std::optional<Announcement> found = table_.take(key_of(flow, flow.ends.destination_port));
        if (found && flow.start > found->time + lifetime) found.reset();
        return found;
    }

private:
    static constexpr std::size_t most_announcements = 16'384;
    static constexpr Seconds lifetime{300};

    // Either host may be the server.
    using Key = std::tuple<std::uint16_t, Address, Address>;
    static Key key_of(const Flow& flow, std::uint16_t server_port) {
        const auto [low, high] = std::minmax(flow.ends.source, flow.ends.destination);
        return {server_port, low, high};
    }

    LruMap<Key, Announcement> table_;
};

}  // namespace hornbill
