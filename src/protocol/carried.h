// The stream that a protocol carries in encrypted form. The engine treats it as it does a flow's.
#pragma once

#include <cstdint>

#include "base/byte_buffer.h"
#include "base/counter_table.h"
#include "base/direction.h"

namespace hornbill {

struct Carried {
    // It stands for a packet. One without bytes means that both directions start anew.
    struct Piece {
        Direction direction;
        ByteBuffer bytes;
    };

    explicit Carried(Memory& memory) : pieces{&memory}, randoms{memory} {}

    PoolVector<Piece> pieces;             // in order; the engine takes them after each packet
    ByteBuffer randoms;                   // by which the `KeyStore` knows its secrets, end to end
    const CounterRow* failure = nullptr;  // the first reason why something is missing
    std::uint16_t port = 0;               // that the service would have in the clear, if known
    PerDirection<bool> is_cut;            // nothing follows the pieces, although more was sent
    // The parser holds bytes until something outside the flow happens. It may then retry with each
    // packet and on a sensor each second, and finished only when the flow ends.
    bool is_waiting = false;
};

}  // namespace hornbill
