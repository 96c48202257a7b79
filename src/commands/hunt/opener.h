#pragma once

#include <memory_resource>

#include "capture/source.h"
#include "decode/splitter.h"
#include "worker/settings.h"

namespace hornbill::hunt {

// Finds the layers of one packet after another, and what they are steered by, as a dealer does.
class Opener {
public:
    explicit Opener(const Settings& settings) : splitter{settings.decoder, settings.defrag} {}

    // They last until the next call, and what they point to until `release`.
    std::span<const SteeredLayer> open(const CapturedPacket& packet, std::uint64_t number) {
        Layer& wire = ordinary_.layer;
        wire.bytes = packet.bytes;
        wire.time = packet.time;
        wire.number = number;
        wire.link = packet.link;
        wire.checksums = packet.checksums;
        is_unusual_ = false;
        layers_.outer.reset();
        if (const auto steering = splitter.steer_if_ordinary(packet.bytes, packet.link)) {
            ordinary_.steering = *steering;
            return {&ordinary_, 1};
        }
        if (splitter.split_alone(wire, storage_, layers_)) return layers_.all;
        is_unusual_ = true;
        layers_.outer.reset();
        return splitter.split(wire, storage_);
    }
    void release() { storage_.release(); }

    // These two are about the latest packet. It has a fragment, or what cannot be decoded.
    bool is_unusual() const { return is_unusual_; }
    const std::optional<OuterHeaders>& outer() const { return layers_.outer; }

    Splitter splitter;

private:
    std::pmr::monotonic_buffer_resource storage_;
    SteeredLayer ordinary_;
    Splitter::Layers layers_;
    bool is_unusual_ = false;
};

}  // namespace hornbill::hunt
