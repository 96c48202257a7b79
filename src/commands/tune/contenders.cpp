#include "commands/tune/contenders.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "base/words.h"
#include "config/config.h"

namespace hornbill {
namespace {

// The CPUs that threads take, in order. None means unpinned.
struct Placement {
    std::string_view name;
    CpuNumbers seats;
};

struct RankedCpu {
    unsigned number, package;
    unsigned core_rank;    // among the cores of its package
    unsigned thread_rank;  // among the hyperthreads of its core
};

std::vector<RankedCpu> rank_cpus(const Topology& topology) {
    std::map<unsigned, unsigned> on_core;
    std::map<unsigned, unsigned> in_package;
    std::vector<RankedCpu> ranked;
    for (const Cpu& cpu : topology.cpus) {
        if (!cpu.usable) continue;
        const unsigned thread_rank = on_core[cpu.core]++;
        if (thread_rank == 0) ++in_package[cpu.package];
        ranked.push_back({cpu.number, cpu.package, in_package[cpu.package] - 1, thread_rank});
    }
    return ranked;
}

std::vector<Placement> pinned_placements(const Topology& topology) {
    const std::vector<RankedCpu> ranked = rank_cpus(topology);
    const auto seats = [&](auto wanted, auto order) {
        std::vector<RankedCpu> sorted = ranked;
        std::ranges::stable_sort(sorted, {}, order);
        CpuNumbers numbers;
        for (const RankedCpu& cpu : sorted)
            if (wanted(cpu)) numbers.push_back(cpu.number);
        return numbers;
    };
    const auto any = [](const RankedCpu&) { return true; };
    const auto first_of_core = [](const RankedCpu& cpu) { return cpu.thread_rank == 0; };
    const auto in_first_package = [&](const RankedCpu& cpu) {
        return cpu.package == ranked[0].package;
    };
    const auto in_turns = [](const RankedCpu& cpu) {
        return std::pair{cpu.thread_rank, cpu.core_rank};
    };

    std::vector<Placement> placements{{"whole cores", seats(first_of_core, &RankedCpu::package)}};
    if (!std::ranges::all_of(ranked, first_of_core))
        placements.push_back({"hyperthreads", seats(any, &RankedCpu::package)});
    if (!std::ranges::all_of(ranked, in_first_package)) {
        placements.push_back({"one socket", seats(in_first_package, &RankedCpu::thread_rank)});
        placements.push_back({"across sockets", seats(any, in_turns)});
    }
    return placements;
}

// Doubling, and the counts that just fill the cores of a socket, all cores, and all CPUs.
std::set<std::size_t> worker_counts(const Topology& topology, const ContenderLimits& limits) {
    const CpuNumbers usable = topology.usable();
    const std::size_t cores = topology.count(&Cpu::core, usable);
    // On a small machine, a few more workers than CPUs can even out the load.
    const std::size_t most =
        limits.most_workers.value_or(std::clamp<std::size_t>(topology.capacity(), 4, most_workers));
    std::set<std::size_t> counts{3, (cores / topology.count(&Cpu::package, usable)) - 1, cores - 1,
                                 most};
    for (std::size_t count = 1; count < most; count *= 2) counts.insert(count);
    std::erase_if(counts, [&](std::size_t count) { return count == 0 || count > most; });
    return counts;
}

std::string set_as_yaml(Role role, std::span<const unsigned> seats, bool exclusive) {
    return fmt::format("    {}-cpu-set:\n      cpu: [{}]\n      mode: {}\n", name_of(role),
                       fmt::join(seats, ", "), exclusive ? "exclusive" : "balanced");
}

// The stages before the workers get seats of their own if there are enough, and otherwise roam.
std::string pinned_yaml(RunMode mode, std::size_t workers, const CpuNumbers& seats) {
    std::vector<Role> feeders;
    if (mode != RunMode::single) feeders.push_back(Role::receive);
    if (mode == RunMode::auto_decode) feeders.push_back(Role::decode);
    const bool all_fit = feeders.size() + workers <= seats.size();

    std::string yaml = "  set-cpu-affinity: yes\n  cpu-affinity:\n";
    std::span<const unsigned> free{seats};
    const auto take = [&](std::size_t count) {
        return std::exchange(free, free.subspan(count)).first(count);
    };
    for (const Role role : feeders) yaml += set_as_yaml(role, all_fit ? take(1) : free, all_fit);
    yaml += set_as_yaml(Role::worker, take(workers), true);
    yaml += fmt::format("      threads: {}\n", workers);
    if (mode != RunMode::single)
        yaml += set_as_yaml(Role::output, free.empty() ? seats : free.first(1), false);
    return yaml;
}

// Without affinity, `threads` does not apply. The product is rounded down, so the ratio goes up.
std::string unpinned_yaml(std::size_t workers, std::size_t capacity) {
    constexpr double steps = 10000;
    return fmt::format(
        "  set-cpu-affinity: no\n  detect-thread-ratio: {}\n",
        std::ceil(steps * static_cast<double>(workers) / static_cast<double>(capacity)) / steps);
}

Contender make_contender(RunMode mode, std::size_t workers, const Placement& placement,
                         const Topology& topology, bool steer_by_pair) {
    std::string yaml =
        fmt::format("runmode: {}\nautofp-scheduler: {}\nthreading:\n{}", name_of(mode),
                    steer_by_pair ? "ippair" : "hash",
                    placement.seats.empty() ? unpinned_yaml(workers, topology.capacity())
                                            : pinned_yaml(mode, workers, placement.seats));
    Layout layout = plan_layout(topology, Threading{Config{yaml}.root()});
    return {placement.name, std::move(yaml), std::move(layout)};
}

}  // namespace

std::string Contender::title() const {
    return fmt::format("{}, {}, {}", name_of(layout.mode), counted(workers(), "worker"), placement);
}

std::vector<Contender> list_contenders(const Topology& topology, const ContenderLimits& limits) {
    std::vector<Placement> placements;
    if (limits.can_pin && topology.usable().size() > 1) placements = pinned_placements(topology);
    placements.insert(placements.begin(), {"unpinned", {}});

    std::vector<Contender> contenders;
    for (const RunModeInfo& info : run_modes) {
        // The finer placements are tried in one mode only, to leave time for repeats.
        const auto tried = std::span{placements}.first(
            info.mode == RunMode::autofp ? placements.size()
                                         : std::min<std::size_t>(placements.size(), 2));
        for (const std::size_t workers : worker_counts(topology, limits)) {
            if (info.mode == RunMode::single && workers > 1) break;
            for (const Placement& placement : tried) {
                if (!placement.seats.empty() && workers > placement.seats.size()) continue;
                Contender next =
                    make_contender(info.mode, workers, placement, topology, limits.steer_by_pair);
                if (std::ranges::find(contenders, next.yaml, &Contender::yaml) == contenders.end())
                    contenders.push_back(std::move(next));
            }
        }
    }
    return contenders;
}

}  // namespace hornbill
