#pragma once

#include <algorithm>
#include <vector>

#include "base/byte_buffer.h"
#include "detect/findings.h"

namespace hornbill {

// An alert that a deferred threshold decides on.
struct PendingAlert {
    enum class Kind : std::uint8_t {
        first_alert,  // of a packet: is it to be logged?
        further_alert,
        has_alerted,  // at a flow's end: was any of its alerts?
    };

    Kind kind;
    std::optional<std::uint64_t> flow;
    std::optional<PendingThreshold> threshold{};
    Position position{};
    bool granted = false;
};

// What one worker has written for one batch: the text for each log, and where in the one total
// order each stretch of it belongs.
class EventBuffer {
public:
    struct Stretch {
        Position position;
        std::size_t end;
    };
    // Text that stays only if a pending alert is granted, or only if it is not.
    struct ConditionalText {
        std::size_t begin, end, pending_alert;
        bool if_granted;
    };
    struct Lane {
        ByteBuffer text;
        std::vector<Stretch> stretches;
        std::vector<ConditionalText> conditionals;
    };

    explicit EventBuffer(std::size_t logs) : lanes_(logs) {}

    ByteBuffer& text_for(std::size_t log) {
        has_unplaced_text_ = true;
        return lanes_[log].text;
    }

    // Gives this position to all that has been written since the last call.
    void place(Position position) {
        if (std::exchange(has_unplaced_text_, false)) place_text(position);
    }

    // Returns its number.
    std::size_t add(const PendingAlert& pending_alert) {
        has_unplaced_text_ = true;
        pending_alerts_.push_back(pending_alert);
        return pending_alerts_.size() - 1;
    }
    // What `write` adds to the log depends on the pending alert, if there is one.
    template <typename Write>
    void provided(std::optional<std::size_t> pending_alert, bool if_granted, std::size_t log,
                  Write write) {
        Lane& lane = lanes_[log];
        const std::size_t begin = lane.text.size();
        write();
        if (pending_alert)
            lane.conditionals.push_back({begin, lane.text.size(), *pending_alert, if_granted});
    }
    std::span<PendingAlert> pending_alerts() { return pending_alerts_; }
    // Once they have been decided.
    void strike_out();

    const Lane& lane(std::size_t log) const { return lanes_[log]; }

    bool empty() const {
        return std::ranges::all_of(lanes_, [](const Lane& lane) { return lane.text.empty(); });
    }

    void clear();

private:
    void place_text(Position position);

    std::vector<Lane> lanes_;
    std::vector<PendingAlert> pending_alerts_;
    std::size_t placed_pending_alerts_ = 0;
    bool has_unplaced_text_ = false;
};

}  // namespace hornbill
