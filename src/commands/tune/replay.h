// A capture in place of a sensor's sockets. No packet is sent.
#pragma once

#include <deque>
#include <memory_resource>
#include <vector>

#include "capture/source.h"
#include "decode/splitter.h"
#include "worker/settings.h"

namespace hornbill {

// Picks a packet's socket as the kernel does, by its outer addresses and ports.
class Fanout {
public:
    Fanout(const Settings& settings, std::size_t sockets)
        : splitter_{settings.decoder, settings.defrag}, sockets_{sockets} {}

    std::size_t socket_of(const CapturedPacket& packet);

private:
    Splitter splitter_;
    std::size_t sockets_;
    Splitter::Layers layers_;
    std::pmr::monotonic_buffer_resource storage_;
};

// Delivers its packets as fast as they are taken, and copies each once, as a ring's reader does.
class ReplaySource final : public Source {
public:
    // In the order of their times. The bytes must outlive the source.
    void add(const CapturedPacket& packet) { packets_.push_back(packet); }

    bool fill(Block& block) override;
    std::optional<Time> complete_until() override {
        return next_ < packets_.size() ? packets_[next_].time : Time::max();
    }

private:
    std::vector<CapturedPacket> packets_;
    std::size_t next_ = 0;
};

std::deque<ReplaySource> deal_to_sockets(const std::deque<Block>& recording,
                                         const Settings& settings, std::size_t sockets);

}  // namespace hornbill
