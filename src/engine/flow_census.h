#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "flow/capture_clock.h"

namespace hornbill {

// Tells from a sample of the flows which ticks may end very many at once: those that were last seen
// in one busy second, or all of them after a pause. It decides nothing that shows in a log.
class FlowCensus {
public:
    static bool samples(std::uint32_t hash) { return hash % one_in == 0; }

    explicit FlowCensus(Seconds longest_timeout) : span_{longest_timeout + Seconds{2}} {}

    void note(std::uint32_t hash) {
        if (seen_.size() < crowd && std::ranges::find(seen_, hash) == seen_.end())
            seen_.push_back(hash);
    }

    // For each tick in turn.
    bool is_crowded(const Tick& tick) {
        auto& [recent, earlier] = periods_;
        recent.busiest = std::max(recent.busiest, seen_.size());
        recent.total += seen_.size();
        seen_.clear();
        const auto seconds =
            static_cast<std::size_t>((tick.elapsed - std::exchange(now_, tick.elapsed)).count());
        const std::size_t due = std::min(seconds * std::max(recent.busiest, earlier.busiest),
                                         recent.total + earlier.total);
        if (now_ - recent.start >= span_) earlier = std::exchange(recent, {.start = now_});
        return due >= crowd;
    }

private:
    static constexpr std::size_t one_in = 512, crowd = 65'536 / one_in;

    struct Period {
        Seconds start{};
        std::size_t busiest = 0, total = 0;  // of the flows in each of its seconds
    };

    Seconds span_, now_{};
    std::array<Period, 2> periods_{};  // together they cover every flow that is still alive
    std::vector<std::uint32_t> seen_;  // since the latest tick
};

}  // namespace hornbill
