#include "commands/tune/scores.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace hornbill {
namespace {

// Student's t for a two-sided 95%, by degrees of freedom. Beyond the table this is within 1%.
double student_t(std::size_t degrees) {
    constexpr auto table =
        std::to_array({12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262});
    return degrees <= table.size() ? table.at(degrees - 1)
                                   : 1.96 + (2.6 / static_cast<double>(degrees));
}

std::size_t cpus_open_to(const Layout& layout, const Topology& topology) {
    std::set<unsigned> cpus;
    for (const ThreadPlan& thread : layout.threads)
        cpus.insert(thread.cpus.begin(), thread.cpus.end());
    return cpus.empty() ? topology.capacity() : std::min(cpus.size(), topology.capacity());
}

Limit find_limit(const Load& load, const Layout& layout, const Topology& topology) {
    constexpr double saturated = 0.85;
    constexpr double uneven = 0.7;
    const double mean_worker = load.all_workers / static_cast<double>(layout.count(Role::worker));
    const double highest = std::max({load.reader, load.decode, load.busiest_worker, load.writer});
    if (highest < saturated) {
        const double total = load.reader + load.decode + load.all_workers + load.writer;
        if (total >= saturated * static_cast<double>(cpus_open_to(layout, topology)))
            return {"CPUs", "all the CPUs are in use, so only more CPUs or fewer rules would help"};
        return {"waiting",
                "no stage is busy all the time: threads wait for the disk, for each other, or for "
                "CPUs that other programs use"};
    }
    if (highest == load.reader)
        return {"reader", "the reader is busy all the time, so more workers would not help"};
    if (highest == load.decode)
        return {"decode", "the decode thread is busy all the time; autofp shares out that work"};
    if (highest == load.writer)
        return {"writer", "the writer is busy all the time; log fewer types of event"};
    if (mean_worker < uneven * load.busiest_worker)
        return {"one worker",
                "one worker has far more to do than the others; try autofp-scheduler: hash"};
    return {"workers",
            "the workers are busy all the time, so more of them on more CPUs would help"};
}

// Fewer threads leave more of the machine to others, and unpinned ones suit any machine.
std::pair<std::size_t, bool> fussiness(const Score& score) {
    const Layout& layout = score.contender->layout;
    return {layout.threads.size(), !layout.reader().cpus.empty()};
}

}  // namespace

Score::Score(const Contender& measured, std::span<const Timing> timings, const Topology& topology)
    : contender{&measured} {
    const auto count = static_cast<double>(timings.size());
    for (const Timing& timing : timings) {
        rates.push_back(static_cast<double>(timing.packets) / timing.seconds);
        mean += rates.back() / count;
        for (double Load::* stage : {&Load::reader, &Load::decode, &Load::busiest_worker,
                                     &Load::all_workers, &Load::writer})
            load.*stage += timing.load.*stage / count;
    }
    double squares = 0;
    for (const double rate : rates) squares += (rate - mean) * (rate - mean);
    margin = student_t(rates.size() - 1) * std::sqrt(squares / (count - 1) / count);
    limit = find_limit(load, measured.layout, topology);
}

Ranking::Ranking(std::vector<Score> all) : scores{std::move(all)} {
    // In great noise every interval overlaps, which is no reason to choose a slow layout.
    constexpr double about_as_fast = 0.97;
    std::ranges::stable_sort(scores, std::greater{}, &Score::mean);
    for (std::size_t index = 0; index < scores.size(); ++index) {
        const Score& score = scores[index];
        if (!is_leader(score)) continue;
        ++leaders;
        if (score.mean >= about_as_fast * scores.front().mean &&
            fussiness(score) < fussiness(scores[chosen]))
            chosen = index;
    }
}

}  // namespace hornbill
