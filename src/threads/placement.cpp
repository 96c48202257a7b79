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

// Returns the names of the threads that got no CPU.
std::vector<std::string> hand_out(const CpuNumbers& numbers, bool exclusive,
                                  const ThreadPlans& threads, const Topology& topology) {
    std::vector<std::string> unpinned;
    for (ThreadPlan* thread : threads) {
        thread->cpus = exclusive && !numbers.empty()
                           ? CpuNumbers{numbers[thread->index % numbers.size()]}
                           : numbers;
        std::erase_if(thread->cpus,
                      [&](unsigned number) { return topology.find_usable(number) == nullptr; });
        std::ranges::sort(thread->cpus);
        if (thread->cpus.empty()) unpinned.push_back(thread->name);
    }
    return unpinned;
}

// Returns a warning, if the set names what cannot be used.
std::optional<std::string> place_by_set(const CpuSet& set, const ThreadPlans& threads,
                                        const Topology& topology, bool autopin) {
    auto [numbers, missing] =
        set.cpus.empty() ? CpuList::Resolved{topology.usable(), {}} : set.cpus.resolve(topology);
    if (autopin)
        std::ranges::stable_partition(numbers, [&](unsigned number) {
            const Cpu* cpu = topology.find_usable(number);
            return cpu != nullptr && cpu->near_interface;
        });
    const auto unpinned = hand_out(numbers, set.mode == CpuSet::Mode::exclusive, threads, topology);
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
    Seating(const Layout& layout, const Topology& topology, const CpuNumbers& pool, bool autopin) {
        for (const Cpu& cpu : topology.cpus)
            if (std::ranges::binary_search(pool, cpu.number)) pool_.push_back(cpu);
        const auto near = std::ranges::find(pool_, true, &Cpu::near_interface);
        anchor_ = autopin && near != pool_.end() ? *near : pool_.front();
        bool anchored = false;
        for (const ThreadPlan& thread : layout.threads) {
            if (!thread.is_busy() || thread.cpus.empty()) continue;
            if (!std::exchange(anchored, true)) anchor_ = *topology.find_usable(thread.cpus[0]);
            for (const unsigned number : thread.cpus) occupy(*topology.find_usable(number));
        }
    }

    std::size_t free_cpus() const { return pool_.size() - on_cpu_.size(); }

    CpuNumbers take_one() {
        const Cpu best = std::ranges::min(pool_, {}, [&](const Cpu& cpu) {
            const auto load = on_cpu_.find(cpu.number);
            return std::tuple{load == on_cpu_.end() ? 0 : load->second, on_core_[cpu.core],
                              cpu.package != anchor_.package, cpu.node != anchor_.node,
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
        CpuNumbers chosen = free.empty() ? all : free;
        std::ranges::sort(chosen);
        return chosen;
    }

private:
    void occupy(const Cpu& cpu) {
        ++on_cpu_[cpu.number];
        ++on_core_[cpu.core];
    }

    std::vector<Cpu> pool_;
    Cpu anchor_;
    std::map<unsigned, std::size_t> on_cpu_, on_core_;  // how many busy threads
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
    const bool all_fit = static_cast<std::size_t>(busy) <= seating.free_cpus();
    for (ThreadPlan* thread : threads)
        if (thread->role == Role::worker || (thread->is_busy() && all_fit))
            thread->cpus = seating.take_one();
    for (ThreadPlan* thread : threads)
        if (thread->cpus.empty() && thread->role != Role::management)
            thread->cpus = seating.surroundings();
}

}  // namespace

void place_threads(Layout& layout, const Topology& topology, const Threading& threading) {
    std::map<Role, ThreadPlans> by_role;
    for (ThreadPlan& thread : layout.threads) by_role[thread.role].push_back(&thread);

    ThreadPlans rest;
    for (const auto& [role, threads] : by_role) {
        const auto set = threading.sets.find(role);
        if (set == threading.sets.end() || !names_its_cpus(set->second)) {
            rest.insert(rest.end(), threads.begin(), threads.end());
        } else if (auto warning = place_by_set(set->second, threads, topology, threading.autopin)) {
            layout.warnings.push_back(std::move(*warning));
        }
    }
    place_the_rest(rest,
                   {layout, topology, cpus_for_the_rest(layout, topology), threading.autopin});
    for (const auto& [role, set] : threading.sets) prioritise(set, by_role[role], topology);
}

}  // namespace hornbill
