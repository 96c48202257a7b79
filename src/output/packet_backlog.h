#pragma once

#include <list>

#include "base/byte_buffer.h"
#include "protocol/packet_context.h"

namespace hornbill {

// The packets whose data a flow's streams still hold, which are logged if it comes to an alert.
struct PacketBacklog {
    struct Entry {
        Time time;
        LinkType link;
        Direction direction;
        std::uint64_t stream_end;
        ByteBuffer bytes;
    };

    static constexpr std::size_t most_entries = 256;

    explicit PacketBacklog(Memory& memory) : entries{&memory} {}

    std::pmr::list<Entry> entries;
};

}  // namespace hornbill
