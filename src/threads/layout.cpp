#include "threads/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/words.h"
#include "threads/placement.h"

namespace hornbill {
namespace {

std::string spell_capacity(const Topology& topology) {
    const std::size_t allowed = topology.usable().size();
    std::string text = counted(topology.capacity(), "usable CPU");
    if (topology.quota && topology.capacity() < allowed)
        return fmt::format("{} (the cgroup's quota is {:g})", text, *topology.quota);
    if (allowed < topology.cpus.size())
        return fmt::format("{} (of {}, by the affinity mask and cpuset)", text,
                           topology.cpus.size());
    return text;
}

// The number, and the reason for it.
std::pair<std::size_t, std::string> count_workers(const Topology& topology,
                                                  const Threading& threading) {
    if (threading.mode == RunMode::single) return {1, "the run mode is single"};
    if (threading.forced_workers)
        return {*threading.forced_workers, std::string{threading.forced_because}};
    if (const auto set = threading.sets.find(Role::worker);
        threading.pin && set != threading.sets.end() && set->second.threads)
        return {*set->second.threads, fmt::format("`threads` in {} says so", set->second.key)};

    constexpr double rounding_error = 1e-9;  // 0.29 * 100 is a little under 29
    const double product = threading.ratio * static_cast<double>(topology.capacity());
    const auto count = static_cast<std::size_t>(
        std::clamp(product + rounding_error, 1.0, static_cast<double>(most_workers)));
    std::string reason =
        fmt::format("detect-thread-ratio {:g} x {}", threading.ratio, spell_capacity(topology));
    if (product + rounding_error < 1) reason += ", and at least 1";
    if (product > most_workers) reason += fmt::format(", and at most {}", most_workers);
    return {count, reason};
}

// A file gets readers and writers enough to keep its workers busy, but not more than their set has
// CPUs. The kernel takes one write to a file at a time, so many writers would only wait.
std::size_t count_for_files(Role role, std::size_t workers, const Topology& topology,
                            const Threading& threading) {
    if (threading.is_live) return 1;
    const std::size_t usual = role == Role::receive ? std::min<std::size_t>(1 + (workers / 4), 32)
                                                    : std::min<std::size_t>(1 + (workers / 8), 8);
    const auto set = threading.sets.find(role);
    if (!threading.pin || set == threading.sets.end()) return usual;
    if (set->second.threads) return *set->second.threads;
    if (set->second.cpus.empty()) return usual;
    return std::clamp<std::size_t>(set->second.cpus.resolve(topology).numbers.size(), 1, usual);
}

// The readers and the workers have the names that Suricata gives them.
std::vector<ThreadPlan> list_threads(const Layout& layout, std::size_t workers,
                                     const Topology& topology, const Threading& threading) {
    std::vector<ThreadPlan> threads{{"hornbill", Role::management},
                                    {"signals", Role::management, 1}};
    const auto add = [&](std::string_view name, Role role, std::size_t count) {
        for (std::size_t index = 0; index < count; ++index)
            threads.push_back({fmt::format("{}#{:02}", name, index + 1), role, index});
    };
    if (!layout.workers_read())
        add("RX", Role::receive, count_for_files(Role::receive, workers, topology, threading));
    if (layout.mode == RunMode::auto_decode) add("DC", Role::decode, 1);
    add("W", Role::worker, workers);
    // Live, nothing that a packet waits for may wait for a disk.
    if (layout.is_live && !layout.workers_read()) add("TX", Role::verdict, 1);
    if (layout.is_live || !layout.workers_read())
        add("OUT", Role::output, count_for_files(Role::output, workers, topology, threading));
    return threads;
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
    for (const std::string& key : threading.other_interfaces)
        layout.notes.push_back(key + " does not apply: that interface is not being read");
    if (threading.autopin && std::ranges::none_of(topology.cpus, &Cpu::near_interface))
        layout.notes.emplace_back("autopin has no interface to pin threads near");
    for (const std::string& name : threading.unknown_sets)
        layout.warnings.push_back(fmt::format("threading.cpu-affinity: {} is not a CPU set", name));
}

void advise_on_sharing(Layout& layout, const Topology& topology) {
    std::map<unsigned, std::vector<std::string>> on_core;
    std::map<CpuNumbers, std::vector<std::string>> on_several_cores;
    for (const ThreadPlan& thread : layout.threads) {
        if (!thread.is_busy() || thread.cpus.empty()) continue;
        if (topology.count(&Cpu::core, thread.cpus) == 1) {
            on_core[topology.find_usable(thread.cpus.front())->core].push_back(thread.name);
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
    if (layout.count(Role::worker) > topology.capacity())
        layout.advice.push_back(fmt::format("{} workers take turns on {}",
                                            layout.count(Role::worker), spell_capacity(topology)));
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

Layout plan_layout(const Topology& topology, const Threading& threading) {
    auto [workers, reason] = count_workers(topology, threading);
    Layout layout{threading.mode, threading.steer_by_pair, threading.is_live};
    layout.threads = list_threads(layout, workers, topology, threading);
    layout.reason = std::move(reason);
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
