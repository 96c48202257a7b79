#include "commands/hunt/extent.h"

#include <algorithm>

namespace hornbill::hunt {

std::optional<Extent> Extent::of(std::span<const Survey::Run> runs, Time from, Time to) {
    const auto is_wanted = [&](const Survey::Run& run) {
        return run.first >= from && run.first < to;
    };
    Extent extent{.end_run = runs.size()};
    for (; extent.first_run < runs.size() && !is_wanted(runs[extent.first_run]); ++extent.first_run)
        extent.skipped += runs[extent.first_run].count;
    if (extent.first_run == runs.size()) return std::nullopt;
    while (!is_wanted(runs[extent.end_run - 1])) --extent.end_run;

    runs = runs.first(extent.end_run).subspan(extent.first_run);
    std::vector<Survey::Run> sorted{runs.begin(), runs.end()};
    std::ranges::sort(sorted, {}, &Survey::Run::first);
    for (const Survey::Run& run : runs) extent.packets += run.count;
    const auto run_with = [&](std::uint64_t packet) {
        std::size_t index = 0;
        for (; packet >= sorted[index].count; ++index) packet -= sorted[index].count;
        return index;
    };
    const auto widen = [&](std::size_t low, std::size_t high, Seconds gap) {
        while (low > 0 && sorted[low].first - sorted[low - 1].last <= gap) --low;
        while (high + 1 < sorted.size() && sorted[high + 1].first - sorted[high].last <= gap)
            ++high;
        return std::pair{low, high};
    };
    const std::size_t median = run_with((extent.packets - 1) / 2);
    const auto [first_sane, last_sane] = widen(median, median, std::chrono::days{1});
    const std::uint64_t few =
        extent.packets < 3 ? 0 : std::max<std::uint64_t>(extent.packets / 10, 1);
    const auto [low, high] = widen(std::max(first_sane, run_with(few)),
                                   std::min(last_sane, run_with(extent.packets - 1 - few)),
                                   CaptureClock::longest_jitter);

    const auto end_of_second = [](Time time) {
        return Time{Seconds{epoch_seconds(time) + 1}} - Microseconds{1};
    };
    extent.first = runs.front().first;
    extent.earliest = Time{Seconds{epoch_seconds(sorted.front().first)}};
    extent.latest = end_of_second(sorted.back().last);
    // What is out of order within the file is no sign of another tap.
    const auto unless_wild = [lowest = sorted[low].first,
                              highest = end_of_second(sorted[high].last)](Time time,
                                                                          Time otherwise) {
        return epoch_seconds(time) >= epoch_seconds(lowest) && time <= highest ? time : otherwise;
    };
    extent.begin = unless_wild(extent.first, sorted[low].first);
    extent.end = std::max(unless_wild(runs.back().last, sorted[high].last), extent.begin);
    extent.latest_sane = end_of_second(sorted[last_sane].last);
    return extent;
}

// A capture's packets are a little out of order, and so at its rotations too.
bool Extent::overlaps(Time others_begin, Time others_end) const {
    const Microseconds disorder =
        std::min({Microseconds{100'000}, (end - begin) / 2, (others_end - others_begin) / 2});
    return begin < others_end - disorder && end >= others_begin;
}

}  // namespace hornbill::hunt
