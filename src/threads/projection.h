// How long a recorded run would take on cores that are not here. It knows nothing of memory
// bandwidth or NUMA, and so is always called a projection.
#pragma once

#include <chrono>
#include <span>
#include <string_view>
#include <vector>

#include "base/trace.h"

namespace hornbill {

using Duration = std::chrono::duration<double>;

// What it costs to wake a thread.
struct WakeCost {
    // On this machine, in a few milliseconds.
    static WakeCost measure();

    Duration of_waker{}, of_sleeper{};
    Duration on_idle_core{};  // until the sleeper runs, if a core has to wake for it
};

struct Projection {
    double speed() const { return time > Duration{} ? on_one_core / time : 1; }

    std::size_t cores;
    Duration time{};
    Duration on_one_core{};  // the work that a single thread would have too
    Stage critical{};        // it has the most of the critical path
    double critical_share = 0;
};

std::string_view name_of(Stage stage);

// Replays each thread's steps. While more threads can run than there are cores, they share those
// evenly.
Projection project(const std::vector<std::span<const Trace::Step>>& threads, std::size_t cores,
                   const WakeCost& cost);

}  // namespace hornbill
