#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "base/stats.h"
#include "decode/decoder.h"
#include "decode/defragmenter.h"
#include "decode/undecoded_tally.h"

namespace hornbill {

// Symmetric hashes: of the address pair, and of the pair with its ports. For an ICMPv4
// "destination unreachable" they are those of the packet that it quotes.
struct Steering {
    std::uint32_t pair_hash, flow_hash;
    // For hints: TCP's payload, and its ports.
    Bytes segment{};
    std::uint16_t source_port = 0, destination_port = 0;
};

struct SteeredLayer {
    Layer layer;
    Steering steering{};
};

// All that a flow or a counter learns from the outer packet of a tunnel, besides its size, its time
// and its Ethernet addresses.
struct OuterHeaders {
    Address source, destination;
    std::array<std::uint16_t, 4> numbers{};  // the ports, the protocol and the TTL
    Vlans vlans;
    NamedSet<header_names> headers;

    bool operator==(const OuterHeaders&) const = default;
};

// The reader's share of decoding. An ordinary packet costs it a look at the addresses; it decodes
// only fragments and tunnels, whose contents may belong to other workers.
class Splitter {
public:
    struct Layers {
        std::vector<SteeredLayer> all;
        std::optional<OuterHeaders> outer;  // if the first is a tunnel's, and raises no event
    };

    // Reads `defrag`, `host-os-policy` and `vlan` from the whole configuration.
    Splitter(const DecoderSettings& settings, DefragSettings defrag, Cap* fragments = nullptr);

    // The short way for TCP and UDP with nothing inside. Any other packet needs `split`.
    std::optional<Steering> steer_if_ordinary(Bytes frame, LinkType link) const;

    // The wire packet and then each layer in it, valid until the next call. Whatever the layers
    // point to, if not the wire packet's bytes, is allocated from `storage`.
    std::span<const SteeredLayer> split(const Layer& wire,
                                        std::pmr::monotonic_buffer_resource& storage);

    // The same from any thread, for a packet that needs no state. Returns false for a fragment, and
    // for what cannot be decoded.
    bool split_alone(const Layer& wire, Memory& storage, Layers& layers) const;

    Endpoints endpoints_of(const Layer& layer) const { return decode(layer, settings_).ends; }

    Defragmenter& defragmenter() { return defragmenter_; }

    // The counters `defrag.*` and `unseen.undecoded*`.
    void report(Stats& stats) const {
        defragmenter_.report(stats);
        undecoded_.report(stats);
    }

private:
    DecoderSettings settings_;
    Defragmenter defragmenter_;
    UndecodedTally undecoded_;
    std::vector<SteeredLayer> layers_;
};

}  // namespace hornbill
