#pragma once

#include <algorithm>
#include <vector>

#include "base/byte_buffer.h"
#include "detect/gate.h"

namespace hornbill {

// What one worker has written for one batch: the text for each log, and where in the one total
// order each stretch of it belongs.
class EventBuffer {
public:
    struct Stretch {
        Position position;
        std::size_t end;
    };
    struct Lane {
        ByteBuffer text;
        std::vector<Stretch> stretches;
    };

    explicit EventBuffer(std::size_t logs) : lanes_(logs) {}

    ByteBuffer& text_for(std::size_t log) {
        has_unplaced_text_ = true;
        return lanes_[log].text;
    }

    // Gives this position to all that has been written since the last call.
    void place(Position position) {
        if (!std::exchange(has_unplaced_text_, false)) return;
        for (Lane& lane : lanes_)
            if (lane.text.size() > (lane.stretches.empty() ? 0 : lane.stretches.back().end))
                lane.stretches.push_back({position, lane.text.size()});
    }

    const Lane& lane(std::size_t log) const { return lanes_[log]; }

    bool empty() const {
        return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.text.empty(); });
    }

    void clear() {
        for (Lane& lane : lanes_) {
            lane.text.clear();
            lane.stretches.clear();
        }
    }

private:
    std::vector<Lane> lanes_;
    bool has_unplaced_text_ = false;
};

}  // namespace hornbill
