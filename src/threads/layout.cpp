#include "threads/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/words.h"
#include "threads/placement.h"
#include "threads/teams.h"

namespace hornbill {
namespace {

// A file gets no more readers or writers than their set has CPUs.
std::size_t count_for_files(Role role, std::size_t workers, const Topology& topology,
                            const Threading& threading) {
    if (threading.is_live) return 1;
    const std::size_t usual = usual_for_files(role, workers);
    const CpuSet* set = threading.set_for(role, threading.first_interface());
    if (set == nullptr) return usual;
    if (set->threads) return *set->threads;
    if (set->cpus.empty()) return usual;
    return std::clamp<std::size_t>(set->cpus.resolve(topology).numbers.size(), 1, usual);
}

// The readers and the workers have the names that Suricata gives them.
void list_threads(Layout& layout, const std::vector<Team>& teams, const Topology& topology,
                  const Threading& threading) {
    const std::vector<std::string> all = threading.interface_names();
    layout.threads = {{.name = "hornbill", .role = Role::management, .interfaces = all},
                      {.name = "signals", .role = Role::management, .index = 1, .interfaces = all}};
    const auto add = [&](std::string_view name, Role role, std::size_t count,
                         const std::vector<std::string>& interfaces) {
        for (std::size_t index = layout.count(role); count > 0; --count, ++index)
            layout.threads.push_back({.name = fmt::format("{}#{:02}", name, index + 1),
                                      .role = role,
                                      .index = index,
                                      .interfaces = interfaces});
    };
    const auto helpers = [&](Role role) {
        return count_for_files(role, teams.front().workers, topology, threading);
    };
    if (!layout.workers_read()) add("RX", Role::receive, helpers(Role::receive), all);
    if (layout.mode == RunMode::auto_decode) add("DC", Role::decode, 1, all);
    for (const Team& team : teams) add("W", Role::worker, team.workers, team.interfaces);
    // Live, nothing that a packet waits for may wait for a disk.
    if (layout.is_live && !layout.workers_read()) add("TX", Role::verdict, 1, all);
    if (layout.is_live || !layout.workers_read())
        add("OUT", Role::output, helpers(Role::output), all);
}

std::string_view why_no_thread(Role role, const Layout& layout) {
    if (role == Role::verdict || role == Role::reject) {
        if (!layout.is_live) return "a capture file needs none";
        if (!layout.workers_read()) return "the verdict thread does that job";
    }
    return layout.mode == RunMode::single ? "the worker does that job" : "the workers do that job";
}

void note_idle_settings(Layout& layout, const Topology& topology, const Threading& threading) {
    for (const auto& [role, set] : threading.sets) {
        const std::size_t count = layout.count(role);
        if (count == 0) {
            layout.sets_without_thread.push_back(role);
            layout.notes.push_back(fmt::format("{} has no thread of its own in {} mode: {}",
                                               set.key, name_of(layout.mode),
                                               why_no_thread(role, layout)));
        } else if (set.threads && *set.threads != count) {
            layout.notes.push_back(fmt::format("`threads` in {} does not apply: this run has {}",
                                               set.key, counted(count, "such thread")));
        }
    }
    const std::vector<std::string> read = threading.interface_names();
    for (const auto& entry : threading.own_sets) {
        const std::string& interface = entry.first.first;
        const auto takes_it = [&](const ThreadPlan& thread) {
            return thread.role == entry.first.second && thread.interfaces.front() == interface;
        };
        if (std::ranges::count(read, interface) == 0) {
            layout.notes.push_back(entry.second.key +
                                   " does not apply: that interface is not being read");
        } else if (std::ranges::none_of(layout.threads, takes_it)) {
            layout.notes.push_back(entry.second.key +
                                   " does not apply: that interface has no such thread of its own");
        }
    }
    if (threading.autopin && read.empty())
        layout.notes.emplace_back("autopin has no interface to pin threads near");
    for (const std::string& interface : read)
        if (threading.autopin && topology.near(interface).empty())
            layout.notes.push_back(fmt::format("autopin cannot tell where {} is", interface));
    for (const std::string& name : threading.unknown_sets)
        layout.warnings.push_back(fmt::format("threading.cpu-affinity: {} is not a CPU set", name));
}

void advise_on_sharing(Layout& layout, const Topology& topology) {
    std::map<unsigned, std::vector<std::string>> on_core;
    std::map<CpuNumbers, std::vector<std::string>> on_several_cores;
    for (const ThreadPlan& thread : layout.threads) {
        if (!thread.is_busy() || thread.cpus.empty()) continue;
        if (topology.count(&Cpu::core, thread.cpus) == 1) {
            on_core[topology.find(thread.cpus.front())->core].push_back(thread.name);
        } else {
            on_several_cores[thread.cpus].push_back(thread.name);
        }
    }
    std::erase_if(on_core, [](const auto& entry) { return entry.second.size() < 2; });
    constexpr std::size_t most_named_cores = 4;
    std::size_t named = 0;
    for (const auto& [core, names] : on_core)
        if (named++ < most_named_cores)
            layout.advice.push_back(
                fmt::format("{} are busy threads that share core {}", spell_names(names), core));
    if (named > most_named_cores)
        layout.advice.push_back("busy threads share " +
                                counted(named - most_named_cores, "more core"));
    for (const auto& [cpus, names] : on_several_cores)
        if (const std::size_t cores = topology.count(&Cpu::core, cpus); names.size() > cores)
            layout.advice.push_back(
                fmt::format("{} are busy threads that share {} cores", spell_names(names), cores));
    const CpuNumbers usable = topology.usable();
    std::set<unsigned> open{usable.begin(), usable.end()};
    for (const ThreadPlan& thread : layout.threads)
        if (thread.role == Role::worker) open.insert(thread.cpus.begin(), thread.cpus.end());
    if (const std::size_t cpus = topology.within_quota(open.size());
        layout.count(Role::worker) > cpus)
        layout.advice.push_back(fmt::format("{} workers take turns on {}",
                                            layout.count(Role::worker), counted(cpus, "CPU")));
}

void advise_on_distance(Layout& layout, const Topology& topology) {
    const ThreadPlan& reader = layout.reader();
    if (reader.cpus.empty() || layout.workers_read()) return;
    for (const auto& [level, name] :
         {std::pair{&Cpu::package, "package"}, std::pair{&Cpu::node, "NUMA node"}}) {
        std::vector<std::string> far;
        for (const ThreadPlan& thread : layout.threads) {
            if (thread.role != Role::worker || thread.cpus.empty()) continue;
            CpuNumbers both = thread.cpus;
            both.insert(both.end(), reader.cpus.begin(), reader.cpus.end());
            if (topology.count(level, both) ==
                topology.count(level, thread.cpus) + topology.count(level, reader.cpus))
                far.push_back(thread.name);
        }
        if (far.empty()) continue;
        layout.advice.push_back(fmt::format("{} {} far from the reader {}, on another {}",
                                            spell_names(far), far.size() == 1 ? "is" : "are",
                                            reader.name, name));
        return;
    }
}

}  // namespace

std::size_t Layout::count(Role role) const {
    return static_cast<std::size_t>(std::ranges::count(threads, role, &ThreadPlan::role));
}

const ThreadPlan& Layout::reader() const { return threads[count(Role::management)]; }

std::vector<std::size_t> Layout::readers_of(const std::string& interface) const {
    std::vector<std::size_t> readers;
    for (const ThreadPlan& thread : threads)
        if (thread.role == reader().role && std::ranges::count(thread.interfaces, interface) > 0)
            readers.push_back(thread.index);
    return readers;
}

// The kernel takes one write to a file at a time, so many writers would only wait.
std::size_t usual_for_files(Role role, std::size_t workers) {
    return role == Role::receive ? std::min<std::size_t>(1 + (workers / 4), 32)
                                 : std::min<std::size_t>(1 + (workers / 8), 8);
}

Layout plan_layout(const Topology& topology, const Threading& threading) {
    const std::vector<Team> teams = form_teams(topology, threading);
    Layout layout{threading.mode, threading.steer_by_pair, threading.is_live};
    list_threads(layout, teams, topology, threading);
    layout.reason = spell_reasons(teams);
    layout.workers_stand_in = layout.mode == RunMode::autofp && !layout.is_live && !threading.pin &&
                              layout.count(Role::worker) == topology.capacity() &&
                              layout.count(Role::output) == 1;
    layout.has_cpu_for_each_worker = layout.count(Role::worker) <= topology.capacity();
    if (threading.configured_mode.value_or(layout.mode) != layout.mode)
        layout.notes.emplace_back(
            "the run mode workers is for live capture; files are read in autofp");
    if (threading.pin) {
        place_threads(layout, topology, threading);
        note_idle_settings(layout, topology, threading);
    } else if (!threading.sets.empty()) {
        layout.notes.emplace_back("cpu-affinity does not apply: threading.set-cpu-affinity is off");
    }
    advise_on_sharing(layout, topology);
    advise_on_distance(layout, topology);
    return layout;
}

std::string spell_names(const std::vector<std::string>& names) {
    constexpr std::size_t most_named = 3;
    if (names.size() <= most_named + 1) return fmt::format("{}", fmt::join(names, ", "));
    return fmt::format("{} and {} more", fmt::join(std::span{names}.first(most_named), ", "),
                       names.size() - most_named);
}

}  // namespace hornbill
