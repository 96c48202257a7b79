#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.h"

namespace hornbill {

struct Tick {
    // What is kept gets this stamp, and expires by `elapsed`. So nothing goes early, whichever way
    // a pause turns out.
    Seconds stamp() const { return elapsed + doubtful; }

    Time time;
    // How much capture time has passed since the first packet. It never runs backwards.
    Seconds elapsed{};
    // How much more may have: a jump ahead is a pause, or a packet from another clock.
    Seconds doubtful{};
};

// Turns the packets' times into the ticks at which flows and tallies expire. A capture may pause,
// have wild dates, or mix the packets of several clocks, so each run of times is followed apart. A
// jump ahead was a pause if the runs before it do not go on.
class CaptureClock {
public:
    // How long, or for how many packets, they must be silent.
    static constexpr Seconds longest_jitter{60};
    static constexpr std::uint64_t packets_to_believe = 10'000;
    static constexpr std::size_t most_runs = 8;

    // A tick, if one comes before a packet of this time.
    std::optional<Tick> advance(Time time) {
        const Seconds second{epoch_seconds(time)};
        if (second == second_ && tick_.doubtful == Seconds{}) [[likely]]
            return std::nullopt;
        return follow(time, second);
    }

private:
    struct Run {
        Seconds first, latest;
        Seconds elapsed;  // at `latest`
        Seconds pause;    // before `first`, while it is doubtful
        std::uint64_t first_packet, latest_packet;
    };
    using Runs = std::vector<Run>;

    std::optional<Tick> follow(Time time, Seconds second);
    Runs::iterator run_of(Seconds second);
    Runs::iterator start_run(Seconds second);
    void believe_pause(Run& run);

    Runs runs_;  // in the order of their first packets
    std::optional<Seconds> second_;
    std::uint64_t packets_ = 0;  // that were followed
    Tick tick_;
};

}  // namespace hornbill
