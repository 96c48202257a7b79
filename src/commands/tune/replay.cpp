#include "commands/tune/replay.h"

#include <algorithm>

#include "capture/live/tap.h"

namespace hornbill {

std::size_t Fanout::socket_of(const CapturedPacket& packet) {
    std::uint64_t hash = 0;
    if (const auto steering = splitter_.steer_if_ordinary(packet.bytes, packet.link)) {
        hash = steering->flow_hash;
    } else {
        Layer wire;
        wire.bytes = packet.bytes;
        wire.link = packet.link;
        storage_.release();
        if (splitter_.split_alone(wire, storage_, layers_) && !layers_.all.empty())
            hash = layers_.all.front().steering.flow_hash;
    }
    return hash * sockets_ >> 32U;
}

bool ReplaySource::fill(Block& block) {
    block.packets.clear();
    block.storage.clear();
    // The size of a ring's block.
    for (; next_ < packets_.size() && block.storage.size() < largest_frame; ++next_)
        block.storage.append(block.packets.emplace_back(packets_[next_]).bytes);
    settle_packets(block);
    return !block.packets.empty();
}

std::deque<ReplaySource> deal_to_sockets(const std::deque<Block>& recording,
                                         const Settings& settings, std::size_t sockets) {
    std::deque<ReplaySource> sources(sockets);
    Fanout fanout{settings, sockets};
    Time latest = Time::min();
    for (const Block& block : recording) {
        for (CapturedPacket packet : block.packets) {
            packet.time = latest = std::max(latest, packet.time);  // a sensor has one clock
            sources[fanout.socket_of(packet)].add(packet);
        }
    }
    return sources;
}

}  // namespace hornbill
