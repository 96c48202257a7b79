#pragma once

#include <algorithm>
#include <chrono>

namespace hornbill {

// Spaces out the warnings of a cause that lasts: each pause is four times the last, up to ten
// minutes.
class Reminder {
public:
    using Clock = std::chrono::steady_clock;

    explicit Reminder(std::chrono::seconds first_pause) : pause_{first_pause} {}

    // If it is, the next pause begins.
    bool is_due(Clock::time_point now) {
        if (now < next_) return false;
        next_ = now + pause_;
        pause_ = std::min<std::chrono::seconds>(4 * pause_, std::chrono::minutes{10});
        return true;
    }

private:
    std::chrono::seconds pause_;
    Clock::time_point next_ = Clock::time_point::min();
};

}  // namespace hornbill
