#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "decode/packet.h"
#include "flow/settings.h"

namespace hornbill {

// The same for both directions of a flow.
class FlowKey {
public:
    // None for a packet that belongs to no flow: a fragment, or one with a damaged header.
    // The `space` keeps the flows of different interfaces apart.
    static std::optional<FlowKey> of(const Packet& packet, const FlowSettings& settings,
                                     std::uint16_t space = 0);

    std::uint64_t hash(std::uint64_t seed) const {
        return mix(mix(words_[0] ^ seed, words_[1] + seed) + words_[4],
                   mix(words_[2] + seed, words_[3] ^ seed) + words_[5]);
    }
    // Word by word, since a call of memcmp takes longer than the rest of a lookup.
    bool operator==(const FlowKey& other) const {
        std::uint64_t differences = 0;
#pragma GCC unroll 6
        for (std::size_t at = 0; at < words_.size(); ++at)
            differences |= words_[at] ^ other.words_[at];
        return differences == 0;
    }

private:
    FlowKey(const Endpoints& ends, const Packet& packet, const FlowSettings& settings,
            std::uint64_t space);

    std::array<std::uint64_t, 6> words_{};
};

// An ICMP error joins the flow that it reports on, if there is one, and never starts a flow.
bool is_icmp_error(const Packet& packet);

// The type that answers an ICMP request, or that a reply answers.
std::optional<std::uint8_t> icmp_counterpart(std::uint8_t protocol, std::uint8_t type);

}  // namespace hornbill
