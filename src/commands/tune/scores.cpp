#include "commands/tune/scores.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace hornbill {
namespace {

// Student's t for a two-sided 95%, by degrees of freedom. Beyond the table this is within 1%.
double student_t(std::size_t degrees) {
    constexpr auto table =
        std::to_array({12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262});
    return degrees <= table.size() ? table.at(degrees - 1)
                                   : 1.96 + (2.6 / static_cast<double>(degrees));
}

Limit find_limit(const Load& load, const Contender& contender, const Topology& topology) {
    const Layout& layout = contender.layout;
    const std::size_t cpus = contender.projected_cores.value_or(
        topology.within_quota(cpus_open_to(layout, topology).size()));
    constexpr double saturated = 0.85;
    constexpr double uneven = 0.7;
    const double mean_worker = load.all_workers / static_cast<double>(layout.count(Role::worker));
    const double highest = std::max({load.reader, load.decode, load.busiest_worker, load.writer});
    if (highest < saturated) {
        const double total = load.reader + load.decode + load.all_workers + load.writer;
        if (total >= saturated * static_cast<double>(cpus))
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
                layout.steer_by_pair
                    ? "one worker has far more to do than the others; try autofp-scheduler: hash"
                    : "one worker has far more to do than the others, since a few flows have most "
                      "of the work"};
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
    limit = find_limit(load, measured, topology);
}

Ranking::Ranking(std::vector<Score> all) : scores{std::move(all)} {
    // In great noise every interval overlaps, which is no reason to choose a slow layout.
    constexpr double about_as_fast = 0.97;
    std::ranges::stable_sort(scores, std::greater{}, &Score::mean);
    leaders = static_cast<std::size_t>(
        std::ranges::count_if(scores, [&](const Score& score) { return is_leader(score); }));
    const auto current = std::ranges::find_if(
        scores, [](const Score& score) { return score.contender->is_current(); });
    const auto mode_of = [](const Score& score) { return score.contender->layout.mode; };
    const auto fastest = std::ranges::find(scores, mode_of(*current), mode_of);
    auto best = fastest->low() > current->high() ? fastest : current;
    for (auto each = best; best != current && each != scores.end(); ++each)
        if (mode_of(*each) == mode_of(*current) && each->mean >= about_as_fast * fastest->mean &&
            each->low() > current->high() && fussiness(*each) < fussiness(*best))
            best = each;
    chosen = static_cast<std::size_t>(best - scores.begin());
}

const Score* Ranking::winner() const {
    if (leaders == 1) return &scores.front();
    return choice().contender->is_current() ? nullptr : &choice();
}

}  // namespace hornbill
