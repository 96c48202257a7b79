#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "decode/packet.h"

namespace hornbill {

// About how many flows each pair of hosts has, and never too few: a count-min sketch (Cormode and
// Muthukrishnan, 2005).
class PairCounts {
public:
    using Pair = std::array<std::uint16_t, 2>;

    static Pair pair_of(const Endpoints& ends) {
        const std::uint64_t hash = ends.source.hash(0) + ends.destination.hash(0);
        return {static_cast<std::uint16_t>((hash >> 16U) % row_size),
                static_cast<std::uint16_t>(((hash >> 40U) % row_size) + row_size)};
    }

    void add(Pair pair) {
        for (const std::uint16_t cell : pair) ++cells_[cell];
    }
    void remove(Pair pair) {
        for (const std::uint16_t cell : pair) --cells_[cell];
    }
    std::size_t operator[](Pair pair) const { return std::min(cells_[pair[0]], cells_[pair[1]]); }

private:
    static constexpr std::size_t row_size = 512;

    std::array<std::uint32_t, 2 * row_size> cells_{};
};

}  // namespace hornbill
