#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>

#include "base/time.h"

namespace hornbill {

struct Tick {
    Time time;
    // How much capture time has passed since the first packet. It never runs backwards.
    Seconds elapsed{};
};

// Turns the packets' times, which may jitter or jump, into the ticks at which flows expire.
class CaptureClock {
public:
    // A tick, if one comes before a packet of this time.
    std::optional<Tick> advance(Time time) {
        const std::int64_t second = epoch_seconds(time);
        if (second == second_ && !doubted_) [[likely]]
            return std::nullopt;
        const std::int64_t step = second - second_.value_or(second);
        // One packet with a wild date must not end every flow, so a jump needs a second witness.
        const bool is_jump = std::abs(step) > longest_jitter;
        const bool witnessed = doubted_ && std::abs(second - *doubted_) < std::abs(step);
        doubted_ = is_jump && !witnessed ? std::optional{second} : std::nullopt;
        if (doubted_ || (second_ && !is_jump && step <= 0)) return std::nullopt;
        second_ = second;
        if (step > 0) elapsed_ += Seconds{step};
        return Tick{time, elapsed_};
    }

private:
    static constexpr std::int64_t longest_jitter = 60;  // seconds

    std::optional<std::int64_t> second_, doubted_;
    Seconds elapsed_{};
};

}  // namespace hornbill
