#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/stats.h"
#include "decode/decoder.h"
#include "decode/defragmenter.h"

namespace hornbill {

struct SteeredLayer {
    Layer layer;
    // Symmetric hashes: of the address pair, and of the pair with its ports. For an ICMPv4
    // "destination unreachable" they are those of the packet that it quotes.
    std::uint32_t pair_hash, flow_hash;
};

// The reader's share of decoding. An ordinary packet costs it a look at the addresses; it decodes
// only fragments and tunnels, whose contents may belong to other workers.
class Splitter {
public:
    // Reads `defrag`, `host-os-policy` and `vlan` from the whole configuration.
    Splitter(const DecoderSettings& settings, const Setting& config);

    // The wire packet and then each layer in it, valid until the next call. Whatever the layers
    // point to, if not the wire packet's bytes, is allocated from `storage`.
    std::span<const SteeredLayer> split(const Layer& wire,
                                        std::pmr::monotonic_buffer_resource& storage);

    // The counters `defrag.*`.
    void report(Stats& stats) const { defragmenter_.report(stats); }

private:
    std::span<const SteeredLayer> split_by_decoding(const Layer& wire, Memory& storage);

    DecoderSettings settings_;
    Defragmenter defragmenter_;
    SteeredLayer ordinary_{};
    std::vector<SteeredLayer> layers_;
};

}  // namespace hornbill
