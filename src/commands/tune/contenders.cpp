#include "commands/tune/contenders.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/words.h"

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
// `readers` is how many of those cores the workers leave.
std::set<std::size_t> worker_counts(const Topology& topology, const CpuNumbers& open,
                                    std::size_t readers, const ContenderLimits& limits) {
    const std::size_t cores = topology.count(&Cpu::core, open);
    // On a small machine, a few more workers than CPUs can even out the load.
    const std::size_t useful = topology.is_this_machine
                                   ? std::max<std::size_t>(topology.within_quota(open.size()), 4)
                                   : cores;
    const std::size_t most = limits.most_workers.value_or(std::min(useful, most_workers));
    std::set<std::size_t> counts{3, (cores / topology.count(&Cpu::package, open)) - readers,
                                 cores - readers, most};
    for (std::size_t count = 1; count < most; count *= 2) counts.insert(count);
    std::erase_if(counts, [&](std::size_t count) { return count == 0 || count > most; });
    return counts;
}

std::string set_key(Role role, std::string_view option) {
    return fmt::format("threading.cpu-affinity.{}-cpu-set.{}", name_of(role), option);
}

// The stages before the workers get seats of their own if there are enough, and otherwise roam.
void seat_threads(Changes& changes, RunMode mode, std::size_t workers, const CpuNumbers& seats) {
    const auto give = [&](Role role, std::span<const unsigned> cpus, bool exclusive) {
        changes[set_key(role, "cpu")] = fmt::format("[{}]", fmt::join(cpus, ", "));
        changes[set_key(role, "mode")] = exclusive ? "exclusive" : "balanced";
    };
    const std::size_t readers =
        mode == RunMode::single ? 0 : usual_for_files(Role::receive, workers);
    const std::size_t decoders = mode == RunMode::auto_decode ? 1 : 0;
    const bool all_fit = readers + decoders + workers <= seats.size();
    std::span<const unsigned> free{seats};
    const auto take = [&](std::size_t count) {
        return std::exchange(free, free.subspan(count)).first(count);
    };
    if (readers > 0) give(Role::receive, all_fit ? take(readers) : free, all_fit);
    if (decoders > 0) give(Role::decode, all_fit ? take(decoders) : free, all_fit);
    give(Role::worker, take(workers), true);
    if (readers > 0) give(Role::output, free.empty() ? seats : free, false);
}

class Roster {
public:
    Roster(const Subject& subject, const Topology& topology)
        : subject_{subject}, topology_{topology}, current_{subject.plan(topology)} {}

    const Layout& current() const { return current_; }
    std::string_view current_placement() const {
        return subject_.threading.pin ? "as configured" : "unpinned";
    }

    Changes changes_for(RunMode mode, std::size_t workers, bool pin) const {
        Changes changes;
        if (mode != current_.mode) changes["runmode"] = name_of(mode);
        if (pin != subject_.threading.pin)
            changes["threading.set-cpu-affinity"] = pin ? "yes" : "no";
        if (mode == RunMode::single) return changes;
        if (counts_by_interface()) {
            share_among_interfaces(changes, workers);
        } else if (pin) {
            changes[set_key(Role::worker, "threads")] = std::to_string(workers);
        } else {
            // Without affinity, `threads` does not apply. The product is rounded down.
            constexpr double steps = 10000;
            const double ratio =
                static_cast<double>(workers) / static_cast<double>(topology_.capacity());
            changes["threading.detect-thread-ratio"] =
                fmt::to_string(std::ceil(steps * ratio) / steps);
        }
        return changes;
    }

    // Unless it comes to the threads of an earlier one, or to another mode than was meant.
    void enter(RunMode mode, std::string_view placement, Changes changes) {
        Layout layout = subject_.plan(topology_, changes);
        const auto is_alike = [&](const Contender& other) {
            return other.layout.mode == mode &&
                   std::ranges::equal(other.layout.threads, layout.threads,
                                      [](const ThreadPlan& a, const ThreadPlan& b) {
                                          return a.name == b.name && a.cpus == b.cpus;
                                      });
        };
        if (layout.mode == mode && std::ranges::none_of(entered, is_alike))
            entered.push_back({placement, std::move(changes), std::move(layout)});
    }

    std::vector<Contender> entered;

private:
    // `threads` under af-packet would part interfaces that share their workers.
    bool counts_by_interface() const {
        if (!subject_.live || !subject_.live->method->has_fanout) return false;
        return current_.mode == RunMode::workers &&
               (current_.reader().interfaces.size() == 1 || !subject_.threading.may_share_workers);
    }

    // In the proportions that they have.
    void share_among_interfaces(Changes& changes, std::size_t workers) const {
        std::size_t had = 0;
        std::size_t given = 0;
        for (const std::string& name : subject_.threading.interface_names()) {
            had += current_.readers_of(name).size();
            const std::size_t due = workers * had / current_.count(Role::worker);
            const std::size_t own = due > given ? due - given : 1;
            subject_.change_item(changes, name, "threads", own);
            given += own;
        }
    }

    const Subject& subject_;
    const Topology& topology_;
    const Layout current_;
};

void enter_for_files(Roster& roster, RunMode mode, std::size_t workers,
                     std::span<const Placement> pinned) {
    roster.enter(mode, "unpinned", roster.changes_for(mode, workers, false));
    // The finer placements are tried in one mode only, to leave time for repeats.
    if (mode != RunMode::autofp && !pinned.empty()) pinned = pinned.first(1);
    for (const Placement& placement : pinned) {
        if (workers > placement.seats.size()) continue;
        Changes changes = roster.changes_for(mode, workers, true);
        seat_threads(changes, mode, workers, placement.seats);
        roster.enter(mode, placement.name, std::move(changes));
    }
}

// A hyperthread is not counted as a core, and floating helpers fill no more than one each.
std::size_t cores_for(const Layout& layout, const Topology& topology) {
    CpuNumbers of_workers;
    for (const ThreadPlan& thread : layout.threads)
        if (thread.role == Role::worker)
            of_workers.insert(of_workers.end(), thread.cpus.begin(), thread.cpus.end());
    const std::size_t open = topology.count(&Cpu::core, cpus_open_to(layout, topology));
    if (of_workers.empty()) return open;
    const std::size_t helpers = layout.count(Role::receive) + layout.count(Role::decode) +
                                (layout.workers_read() ? 0 : layout.count(Role::output));
    return std::min(open, topology.count(&Cpu::core, of_workers) + helpers);
}

}  // namespace

std::string Contender::title() const {
    return fmt::format("{}, {}, {}", name_of(layout.mode), counted(workers(), "worker"), placement);
}

CpuNumbers cpus_open_to(const Layout& layout, const Topology& topology) {
    const CpuNumbers usable = topology.usable();
    std::set<unsigned> cpus;
    for (const ThreadPlan& thread : layout.threads) {
        const CpuNumbers& own = thread.cpus.empty() ? usable : thread.cpus;
        if (thread.is_busy()) cpus.insert(own.begin(), own.end());
    }
    return {cpus.begin(), cpus.end()};
}

std::vector<Contender> list_contenders(const Subject& subject, const Topology& topology,
                                       const ContenderLimits& limits) {
    Roster roster{subject, topology};
    const RunMode mode = roster.current().mode;
    const bool is_pinned = subject.threading.pin;
    const bool tries_pinning =
        topology.is_this_machine && limits.can_pin && topology.usable().size() > 1;
    const std::vector<Placement> pinned =
        tries_pinning ? pinned_placements(topology) : std::vector<Placement>{};
    CpuNumbers open;
    std::ranges::set_union(topology.usable(), cpus_open_to(roster.current(), topology),
                           std::back_inserter(open));

    roster.enter(mode, roster.current_placement(), {});
    for (const std::size_t workers :
         worker_counts(topology, open, roster.current().workers_read() ? 0 : 1, limits)) {
        roster.enter(mode, roster.current_placement(),
                     roster.changes_for(mode, workers, is_pinned));
        if (!topology.is_this_machine) continue;
        if (!subject.live) {
            for (const RunModeInfo& info : run_modes)
                enter_for_files(roster, info.mode, info.mode == RunMode::single ? 1 : workers,
                                pinned);
        } else if (tries_pinning && !is_pinned && workers <= open.size()) {
            // A sensor that is pinned stays so: its operator knows of cards and interrupts.
            Changes changes = roster.changes_for(mode, workers, true);
            changes["threading.autopin"] = "yes";
            roster.enter(mode, "autopin", std::move(changes));
        }
    }
    if (!topology.is_this_machine)
        for (Contender& each : roster.entered)
            each.projected_cores = cores_for(each.layout, topology);
    return std::move(roster.entered);
}

std::vector<Contender> list_outlook(const Subject& subject, const Topology& topology) {
    if (!topology.is_this_machine) return {};
    constexpr std::size_t most_cores = 256;
    Roster roster{subject, topology};
    const RunMode mode = roster.current().mode;
    const std::size_t real = topology.within_quota(topology.count(&Cpu::core, topology.allowed()));
    for (const std::size_t cores : {real, 2 * real, 4 * real})
        if (cores <= most_cores)
            roster.enter(mode, "projected", roster.changes_for(mode, cores, false));
    if (roster.entered.size() < 2) return {};  // its number of workers is fixed
    for (Contender& each : roster.entered) each.projected_cores = each.workers();
    return std::move(roster.entered);
}

}  // namespace hornbill
