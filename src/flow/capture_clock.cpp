#include "flow/capture_clock.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace hornbill {

std::optional<Tick> CaptureClock::follow(Time time, Seconds second) {
    const Tick before = tick_;
    const auto run = run_of(second);
    run->latest_packet = ++packets_;
    if (second > run->latest) {
        // Clocks that run side by side tell of the same time, which must pass only once.
        run->elapsed =
            std::max(run->elapsed, tick_.elapsed - longest_jitter) + (second - run->latest);
        run->latest = second;
        tick_.elapsed = std::max(tick_.elapsed, run->elapsed);
    }
    for (auto later = std::next(run); later != runs_.end(); ++later)
        tick_.doubtful -= std::exchange(later->pause, {});
    for (Run& each : runs_)
        if (run->latest - run->first >= longest_jitter ||
            packets_ - each.first_packet >= packets_to_believe)
            believe_pause(each);

    const bool is_first = !std::exchange(second_, second);
    if (!is_first && tick_.elapsed == before.elapsed && tick_.doubtful == before.doubtful)
        return std::nullopt;
    tick_.time = time;
    return tick_;
}

CaptureClock::Runs::iterator CaptureClock::run_of(Seconds second) {
    const auto distance = [&](const Run& run) { return std::chrono::abs(second - run.latest); };
    const auto nearest = std::ranges::min_element(runs_, {}, distance);
    return nearest != runs_.end() && distance(*nearest) <= longest_jitter ? nearest
                                                                          : start_run(second);
}

CaptureClock::Runs::iterator CaptureClock::start_run(Seconds second) {
    Seconds pause = std::max(second - second_.value_or(second), Seconds{});
    for (const Run& run : runs_)
        if (run.latest < second) pause = std::min(pause, second - run.latest);
    if (runs_.size() == most_runs) {
        const auto stalest = std::ranges::min_element(runs_, {}, &Run::latest_packet);
        believe_pause(*stalest);
        runs_.erase(stalest);
    }
    tick_.doubtful += pause;
    return runs_.insert(runs_.end(), {second, second, tick_.elapsed, pause, packets_, packets_});
}

void CaptureClock::believe_pause(Run& run) {
    const Seconds pause = std::exchange(run.pause, {});
    if (pause == Seconds{}) return;
    tick_.doubtful -= pause;
    tick_.elapsed += pause;
    for (Run& each : runs_) each.elapsed += pause;
}

}  // namespace hornbill
