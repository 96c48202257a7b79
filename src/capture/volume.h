#pragma once

#include <algorithm>

#include "capture/source.h"

namespace hornbill {

// How much has been read.
struct Volume {
    void add(const CapturedPacket& packet) {
        ++packets;
        bytes += packet.bytes.size();
        largest = std::max<std::uint64_t>(largest, packet.bytes.size());
        if (packet.wire_size > packet.bytes.size()) ++cut_packets;
    }
    void report(Stats& stats) const {
        stats.add("decoder.pkts", packets);
        stats.add("decoder.bytes", bytes);
        stats.add("decoder.max_pkt_size", largest);
        stats.add("unseen.cut_by_snap_length", cut_packets);
    }

    std::uint64_t packets = 0, bytes = 0, largest = 0, cut_packets = 0;
};

}  // namespace hornbill
