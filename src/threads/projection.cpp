#include "threads/projection.h"

#include <algorithm>
#include <array>
#include <map>
#include <queue>
#include <ranges>
#include <set>
#include <thread>

namespace hornbill {
namespace {

constexpr auto stage_names = std::to_array<std::string_view>({
    "starting and counting",
    "reading from one end",
    "reading and dealing",
    "numbering packets and joining fragments",
    "decoding",
    "the busiest workers",
    "deciding thresholds",
    "merging records",
    "writing the logs",
    "waking threads",
});

using Step = Trace::Step;
using AwaitedMarks = std::map<const void*, std::set<Trace::Mark>>;

// Work between two raises of one signal raises it evenly, as a worker moves past the gate. It is
// cut where another thread waits for that.
std::vector<Step> cut_where_awaited(std::span<const Step> steps, AwaitedMarks& awaited) {
    using enum Step::Kind;
    std::vector<Step> cut;
    for (std::size_t at = 0; at < steps.size(); ++at) {
        Step work = steps[at];
        if (at > 0 && at + 1 < steps.size() && work.kind == Step::Kind::work) {
            const Step &before = steps[at - 1], &after = steps[at + 1];
            const bool is_gradual =
                before.kind == raise && after.kind == raise && before.signal == after.signal;
            const std::set<Trace::Mark>& marks = awaited[before.signal];
            std::uint64_t from = before.mark.value;
            for (auto mark = marks.upper_bound(before.mark);
                 is_gradual && mark != marks.end() && mark->value < after.mark.value; ++mark) {
                const double share = static_cast<double>(mark->value - from) /
                                     static_cast<double>(after.mark.value - from);
                const auto time = std::chrono::round<std::chrono::nanoseconds>(work.time * share);
                cut.push_back({work.kind, work.stage, time});
                cut.push_back({.kind = raise, .signal = before.signal, .mark = *mark});
                work.time -= time;
                from = mark->value;
            }
        }
        cut.push_back(work);
    }
    return cut;
}

class Replay {
public:
    Replay(const std::vector<std::vector<Step>>& threads, std::size_t cores, const WakeCost& cost)
        : cost_{cost}, result_{cores} {
        for (const std::span<const Trace::Step> steps : threads) threads_.push_back({steps});
    }

    Projection run() {
        for (Thread& thread : threads_) occupy(thread, Stage::starting, {});
        Path path{};
        while (!running_.empty()) {
            const auto [end, thread] = running_.top();
            const double crowding =
                static_cast<double>(running_.size()) / static_cast<double>(result_.cores);
            result_.time += (end - progress_) * std::max(crowding, 1.0);
            progress_ = end;
            running_.pop();
            thread->path[static_cast<std::size_t>(thread->stage)] += result_.time - thread->since;
            path = thread->path;
            go_on(*thread);
        }
        const auto* longest = std::ranges::max_element(path);
        result_.critical = static_cast<Stage>(longest - path.begin());
        if (result_.time > Duration{}) result_.critical_share = *longest / result_.time;
        return result_;
    }

private:
    using Path = std::array<Duration, stage_names.size()>;

    struct Thread {
        std::span<const Trace::Step> steps;  // that are left
        Stage stage{};
        Duration since{};
        Path path{};  // the chain of work that has led to where it is
    };
    struct Signal {
        Trace::Mark mark;
        std::multimap<Trace::Mark, Thread*> sleepers;
    };

    void occupy(Thread& thread, Stage stage, Duration time) {
        thread.stage = stage;
        thread.since = result_.time;
        running_.emplace(progress_ + time, &thread);
    }

    // Until it has work, sleeps or ends.
    void go_on(Thread& thread) {
        while (!thread.steps.empty()) {
            const Trace::Step& step = thread.steps.front();
            thread.steps = thread.steps.subspan(1);
            if (step.kind == Trace::Step::Kind::work) {
                if (step.stage != Stage::starting && step.stage != Stage::merging)
                    result_.on_one_core += step.time;
                return occupy(thread, step.stage, step.time);
            }
            Signal& signal = signals_[step.signal];
            if (step.kind == Trace::Step::Kind::raise) {
                signal.mark = std::max(signal.mark, step.mark);
                if (wake_sleepers(signal, thread)) return;
            } else if (signal.mark < step.mark) {
                signal.sleepers.emplace(step.mark, &thread);
                return;
            }
        }
    }

    bool wake_sleepers(Signal& signal, Thread& waker) {
        const auto end = signal.sleepers.upper_bound(signal.mark);
        Duration spent{};
        for (auto each = signal.sleepers.begin(); each != end; ++each) {
            Thread& sleeper = *each->second;
            const bool has_idle_core = running_.size() + 1 < result_.cores;
            sleeper.path = waker.path;
            occupy(sleeper, Stage::waking,
                   spent + (has_idle_core ? cost_.on_idle_core : cost_.of_sleeper));
            spent += cost_.of_waker;
        }
        if (end == signal.sleepers.begin()) return false;
        signal.sleepers.erase(signal.sleepers.begin(), end);
        occupy(waker, Stage::waking, spent);
        return true;
    }

    const WakeCost& cost_;
    Projection result_;
    std::vector<Thread> threads_;
    std::map<const void*, Signal> signals_;
    // The CPU time that a thread has had if it has always run. All that run get it alike.
    Duration progress_{};
    using Running = std::pair<Duration, Thread*>;  // until that progress
    std::priority_queue<Running, std::vector<Running>, std::greater<>> running_;
};

Duration median_of(std::vector<Duration> times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
}

}  // namespace

// Two threads wake each other in turn.
WakeCost WakeCost::measure() {
    constexpr std::uint64_t rounds = 200;
    Milestone ping;
    Milestone pong;
    const std::jthread partner{[&] {
        for (std::uint64_t round = 1; round <= rounds; ++round) {
            ping.wait_for(round);
            pong.reach(round);
        }
    }};
    std::vector<Duration> waking(rounds);
    std::vector<Duration> sleeping(rounds);
    std::vector<Duration> one_way(rounds);
    for (std::uint64_t round = 0; round < rounds; ++round) {
        const auto began = std::chrono::steady_clock::now();
        const std::chrono::nanoseconds before = thread_cpu_time();
        ping.reach(round + 1);
        const std::chrono::nanoseconds between = thread_cpu_time();
        pong.wait_for(round + 1);
        waking[round] = between - before;
        sleeping[round] = thread_cpu_time() - between;
        one_way[round] = (std::chrono::steady_clock::now() - began) / 2;
    }
    const Duration of_sleeper = median_of(sleeping);
    return {median_of(waking), of_sleeper, std::max(of_sleeper, median_of(one_way))};
}

std::string_view name_of(Stage stage) { return stage_names.at(static_cast<std::size_t>(stage)); }

Projection project(const std::vector<std::span<const Trace::Step>>& threads, std::size_t cores,
                   const WakeCost& cost) {
    AwaitedMarks awaited;
    for (const Step& step : threads | std::views::join)
        if (step.kind == Step::Kind::await) awaited[step.signal].insert(step.mark);
    std::vector<std::vector<Step>> cut;
    cut.reserve(threads.size());
    for (const std::span<const Step> steps : threads)
        cut.push_back(cut_where_awaited(steps, awaited));
    return Replay{cut, cores, cost}.run();
}

}  // namespace hornbill
