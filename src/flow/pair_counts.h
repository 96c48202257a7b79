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
    void add(const Endpoints& ends) {
        for (const std::size_t cell : cells_of(ends)) ++cells_[cell];
    }
    void remove(const Endpoints& ends) {
        for (const std::size_t cell : cells_of(ends)) --cells_[cell];
    }
    std::size_t operator[](const Endpoints& ends) const {
        const auto [one, other] = cells_of(ends);
        return std::min(cells_[one], cells_[other]);
    }

private:
    static constexpr std::size_t row_size = 512;

    // The same for both directions.
    static std::array<std::size_t, 2> cells_of(const Endpoints& ends) {
        const std::uint64_t hash = ends.source.hash(0) + ends.destination.hash(0);
        return {static_cast<std::size_t>((hash >> 16U) % row_size),
                static_cast<std::size_t>(((hash >> 40U) % row_size) + row_size)};
    }

    std::array<std::uint32_t, 2 * row_size> cells_{};
};

}  // namespace hornbill
