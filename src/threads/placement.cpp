#include "threads/placement.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace hornbill {
namespace {

using ThreadPlans = std::vector<ThreadPlan*>;

bool names_its_cpus(const CpuSet& set) {
    return !set.cpus.empty() || set.mode == CpuSet::Mode::balanced;
}

std::string home_of(const ThreadPlan& thread) {
    return thread.interfaces.empty() ? "" : thread.interfaces.front();
}

// The CPUs that a thread is to prefer, in ascending order.
CpuNumbers attraction(const ThreadPlan& thread, const Topology& topology, bool autopin) {
    return autopin && thread.role != Role::management ? topology.near(home_of(thread))
                                                      : CpuNumbers{};
}

using Occupancy = std::map<unsigned, std::size_t>;  // how many threads each CPU has

// Returns a warning, if the set names what cannot be used.
std::optional<std::string> place_by_set(const CpuSet& set, const ThreadPlans& threads,
                                        const Topology& topology, bool autopin, Occupancy& taken) {
    const auto [numbers, missing] =
        set.cpus.empty() ? CpuList::Resolved{topology.usable(), {}} : set.cpus.resolve(topology);
    std::vector<std::string> unpinned;
    for (ThreadPlan* thread : threads) {
        const CpuNumbers near = attraction(*thread, topology, autopin);
        const auto is_far = [&](unsigned cpu) { return !std::ranges::binary_search(near, cpu); };
        CpuNumbers& cpus = thread->cpus = numbers;
        if (set.mode == CpuSet::Mode::exclusive && !cpus.empty()) {
            cpus = {std::ranges::min(cpus, {}, [&](unsigned cpu) {
                return std::pair<std::size_t, bool>{taken[cpu], is_far(cpu)};
            })};
            ++taken[cpus.front()];
        } else if (!std::ranges::all_of(cpus, is_far)) {
            std::erase_if(cpus, is_far);
        }
        std::erase_if(cpus, [&](unsigned cpu) { return topology.find(cpu) == nullptr; });
        std::ranges::sort(cpus);
        if (cpus.empty()) unpinned.push_back(thread->name);
    }
    if (missing.empty()) return std::nullopt;
    return fmt::format("{} names {}, which this machine lacks or this process may not use; {}",
                       set.key, fmt::join(missing, " and "),
                       unpinned.empty() ? "its threads get the others"
                                        : spell_names(unpinned) + " will run unpinned");
}

// As in Suricata, the lowest priority that lists a thread's CPUs counts, so it comes last.
void prioritise(const CpuSet& set, const ThreadPlans& threads, const Topology& topology) {
    for (ThreadPlan* thread : threads) thread->priority = set.default_priority;
    for (const auto& [priority, cpus] : {std::pair{Priority::high, &set.high},
                                         {Priority::medium, &set.medium},
                                         {Priority::low, &set.low}}) {
        CpuNumbers listed = cpus->resolve(topology).numbers;
        std::ranges::sort(listed);
        for (ThreadPlan* thread : threads)
            if (!thread->cpus.empty() && std::ranges::includes(listed, thread->cpus))
                thread->priority = priority;
    }
}

// Hands out CPUs to threads that have no set, around those that are placed already.
class Seating {
public:
    Seating(const Layout& layout, const Topology& topology, const CpuNumbers& pool, bool autopin)
        : topology_{topology}, autopin_{autopin} {
        for (const Cpu& cpu : topology.cpus)
            if (std::ranges::binary_search(pool, cpu.number)) pool_.push_back(cpu);
        const CpuNumbers near = attraction(layout.reader(), topology, autopin);
        anchor_ = std::ranges::min(pool_, {}, [&](const Cpu& cpu) {
            return !std::ranges::binary_search(near, cpu.number);
        });
        bool anchored = false;
        for (const ThreadPlan& thread : layout.threads) {
            if (!thread.is_busy() || thread.cpus.empty()) continue;
            if (!std::exchange(anchored, true)) anchor_ = *topology.find(thread.cpus[0]);
            for (const unsigned number : thread.cpus) occupy(*topology.find(number));
        }
    }

    std::ptrdiff_t free_cpus() const {
        return std::ranges::count_if(pool_,
                                     [&](const Cpu& cpu) { return !on_cpu_.contains(cpu.number); });
    }

    CpuNumbers take_one(const ThreadPlan& thread) {
        const CpuNumbers near = attraction(thread, topology_, autopin_);
        const Cpu best = std::ranges::min(pool_, {}, [&](const Cpu& cpu) {
            const auto load = on_cpu_.find(cpu.number);
            return std::tuple{load == on_cpu_.end() ? 0 : load->second,
                              !std::ranges::binary_search(near, cpu.number),
                              on_core_[cpu.core],
                              cpu.package != anchor_.package,
                              cpu.node != anchor_.node,
                              cpu.cache != anchor_.cache};
        });
        occupy(best);
        return {best.number};
    }

    // For a thread that gets no CPU to itself, so that the scheduler can find it a gap: the free
    // CPUs of the reader's package, or else all of that package.
    CpuNumbers surroundings() const {
        CpuNumbers all;
        CpuNumbers free;
        for (const Cpu& cpu : pool_) {
            if (cpu.package != anchor_.package) continue;
            all.push_back(cpu.number);
            if (!on_cpu_.contains(cpu.number)) free.push_back(cpu.number);
        }
        if (all.empty()) all = topology_.usable();  // that package is outside the affinity mask
        CpuNumbers chosen = free.empty() ? all : free;
        std::ranges::sort(chosen);
        return chosen;
    }

private:
    void occupy(const Cpu& cpu) {
        ++on_cpu_[cpu.number];
        ++on_core_[cpu.core];
    }

    const Topology& topology_;
    bool autopin_;
    std::vector<Cpu> pool_;
    Cpu anchor_;
    Occupancy on_cpu_, on_core_;  // by busy threads
};

// Whoever has placed the reader and the workers has fenced the engine in, and does not expect
// another of its threads outside.
CpuNumbers cpus_for_the_rest(const Layout& layout, const Topology& topology) {
    std::set<unsigned> named;
    for (const ThreadPlan& thread : layout.threads) {
        if (thread.cpus.empty() && (thread.role == Role::receive || thread.role == Role::worker))
            return topology.usable();
        named.insert(thread.cpus.begin(), thread.cpus.end());
    }
    return {named.begin(), named.end()};
}

void place_the_rest(const ThreadPlans& threads, Seating seating) {
    const auto busy = std::ranges::count_if(threads, &ThreadPlan::is_busy);
    const bool all_fit = busy <= seating.free_cpus();
    for (ThreadPlan* thread : threads)
        if (thread->role == Role::worker || (thread->is_busy() && all_fit))
            thread->cpus = seating.take_one(*thread);
    for (ThreadPlan* thread : threads)
        if (thread->cpus.empty() && thread->role != Role::management)
            thread->cpus = seating.surroundings();
}

}  // namespace

void place_threads(Layout& layout, const Topology& topology, const Threading& threading) {
    // An interface's own sets come before the general one, which then fills the gaps.
    std::map<std::tuple<Role, bool, std::string>, ThreadPlans> by_set;
    ThreadPlans rest;
    const auto set_of = [&](const ThreadPlan& thread) {
        return threading.set_for(thread.role, home_of(thread));
    };
    for (ThreadPlan& thread : layout.threads) {
        const CpuSet* set = set_of(thread);
        if (set == nullptr || !names_its_cpus(*set)) rest.push_back(&thread);
        if (set != nullptr)
            by_set[{thread.role, !threading.has_own_set(thread.role, home_of(thread)), set->key}]
                .push_back(&thread);
    }
    std::map<Role, Occupancy> taken;
    for (const auto& [key, threads] : by_set) {
        const CpuSet& set = *set_of(*threads.front());
        if (!names_its_cpus(set)) continue;
        if (auto warning = place_by_set(set, threads, topology, threading.autopin,
                                        taken[threads.front()->role]))
            layout.warnings.push_back(std::move(*warning));
    }
    place_the_rest(rest,
                   {layout, topology, cpus_for_the_rest(layout, topology), threading.autopin});
    for (const auto& [key, threads] : by_set)
        prioritise(*set_of(*threads.front()), threads, topology);
}

}  // namespace hornbill
