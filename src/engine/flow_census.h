#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "flow/capture_clock.h"

namespace hornbill {

// Tells from a sample of the flows which ticks may end very many at once: those that were last seen
// in one busy second, or all of them after a pause, or over the many seconds of a sparse batch. It
// decides nothing that shows in a log.
class FlowCensus {
public:
    static bool samples(std::uint32_t hash) { return hash % one_in == 0; }

    // A crowded tick makes all workers wait for each other, which costs many more than it does few.
    FlowCensus(Seconds longest_timeout, std::size_t workers)
        : span_{longest_timeout + Seconds{2}},
          crowd_{std::clamp<std::size_t>(workers, 2, 8) * 8192 / one_in} {}

    void begin_batch() { unwritten_ = 0; }
    void note(std::uint32_t hash) {
        if (seen_.size() < crowd_ && std::ranges::find(seen_, hash) == seen_.end())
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
        const std::size_t due = seconds * std::max(recent.busiest, earlier.busiest);
        unwritten_ = std::min(unwritten_ + due, recent.total + earlier.total);
        if (now_ - recent.start >= span_) earlier = std::exchange(recent, {.start = now_});
        if (unwritten_ < crowd_) return false;
        unwritten_ = 0;
        return true;
    }

private:
    static constexpr std::size_t one_in = 512;

    struct Period {
        Seconds start{};
        std::size_t busiest = 0, total = 0;  // of the flows in each of its seconds
    };

    Seconds span_, now_{};
    std::size_t crowd_, unwritten_ = 0;  // in samples
    std::array<Period, 2> periods_{};    // together they cover every flow that is still alive
    std::vector<std::uint32_t> seen_;    // since the latest tick
};

}  // namespace hornbill
