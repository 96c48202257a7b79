// Which threads a run has, and where. It follows from a topology and the settings alone.
#pragma once

#include <string>
#include <vector>

#include "threads/threading.h"
#include "threads/topology.h"

namespace hornbill {

struct ThreadPlan {
    // Whether it can keep a core to itself occupied.
    bool is_busy() const { return role != Role::management && role <= Role::worker; }

    std::string name;
    Role role;
    std::size_t index = 0;  // among those of its role
    CpuNumbers cpus{};      // ascending; none if it is not pinned
    Priority priority = Priority::medium;
    // Those that it serves. The first one's CPU sets and place apply to it.
    std::vector<std::string> interfaces{};
};

struct Layout {
    std::size_t count(Role role) const;
    // Whether a worker does all there is to do with its packets, from reading them on.
    bool workers_read() const { return mode == RunMode::single || mode == RunMode::workers; }
    // The thread that reads the packets, or the first worker if they do.
    const ThreadPlan& reader() const;
    // Which of the threads that read, by their index, have a socket on this interface.
    std::vector<std::size_t> readers_of(const std::string& interface) const;
    // The two of management, which the process has before any engine starts.
    const ThreadPlan& main_thread() const { return threads[0]; }
    const ThreadPlan& signal_thread() const { return threads[1]; }

    RunMode mode;
    bool steer_by_pair;
    bool is_live;
    std::vector<ThreadPlan> threads{};  // by role
    std::string reason{};               // for the number of workers
    // The workers take all of a few CPUs. A reader or writer that wakes would push one aside while
    // another's CPU idles, so those stand by, and the worker that is furthest ahead does their
    // work.
    bool workers_stand_in = false;
    bool has_cpu_for_each_worker = false;

    std::vector<std::string> warnings{};  // what was asked for and cannot be done
    std::vector<std::string> advice{};    // what will be done, and costs speed
    std::vector<std::string> notes{};     // settings that have nothing to act on
    std::vector<Role> sets_without_thread{};
};

Layout plan_layout(const Topology& topology, const Threading& threading);

// How many readers or writers keep so many workers busy with a file.
std::size_t usual_for_files(Role role, std::size_t workers);

// "W#01, W#02", or for many "W#01, W#02, W#03 and 9 more".
std::string spell_names(const std::vector<std::string>& names);

}  // namespace hornbill
