#pragma once

#include <cstdint>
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
        const Seconds step{epoch_seconds(time) - second_.value_or(epoch_seconds(time))};
        if (second_ && step <= Seconds{0} && step > -longest_jitter) return std::nullopt;
        second_ = epoch_seconds(time);
        if (step > Seconds{0}) elapsed_ += step;
        return Tick{time, elapsed_};
    }

private:
    // A smaller step back is disorder among packets; a larger one is a new clock.
    static constexpr Seconds longest_jitter{60};

    std::optional<std::int64_t> second_;
    Seconds elapsed_{};
};

}  // namespace hornbill
