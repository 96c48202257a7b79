#pragma once

#include <span>
#include <vector>

#include "order/event_buffer.h"

namespace hornbill {

// Reads one lane of all workers' buffers in the one total order.
class Merge {
public:
    struct Piece {
        std::size_t worker;
        Bytes text;
    };

    void start(std::span<const EventBuffer> workers, std::size_t lane);
    bool is_done() const { return heads_.empty(); }
    Piece take();

private:
    struct Head {
        // The heap has the earliest on top.
        bool operator<(const Head& other) const { return position > other.position; }

        Position position;
        const EventBuffer::Lane* lane;
        std::size_t worker;
        std::size_t next = 0;
    };

    std::vector<Head> heads_;
};

}  // namespace hornbill
