#pragma once

#include <list>
#include <optional>

#include "base/stats.h"
#include "capture/filter.h"
#include "detect/findings.h"
#include "output/artefact_settings.h"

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

// One worker's part in `pcap-log`: it picks the packets.
class PacketLog {
public:
    explicit PacketLog(const PacketLogOptions& options);

    // Adds orders to `lane`. Only a TCP session has a backlog.
    void add(ByteBuffer& lane, const PacketContext& context, const Findings& findings,
             PacketBacklog* backlog);
    void report(Stats& stats) const;

private:
    bool is_excluded(const PacketContext& context) const;
    void write(ByteBuffer& lane, Time time, LinkType link, Bytes packet);

    const PacketLogOptions& options_;
    std::optional<PacketFilter> filter_;
    ByteBuffer heading_;
    std::uint64_t written_ = 0, filtered_ = 0;
};

}  // namespace hornbill
