// A machine's CPUs as plain data, so that threads can be laid out for any machine.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace hornbill {

// CPUs by the operating system's numbers, which are those of `taskset` and `top`.
using CpuNumbers = std::vector<unsigned>;

// One hardware thread.
struct Cpu {
    unsigned number = 0;
    // The CPU and what holds it, each by hwloc's logical index, counted across the whole machine.
    unsigned index = 0, core = 0, cache = 0, node = 0, package = 0;
    bool usable = true;  // in the affinity mask and the cpuset
    bool near_interface = false;
};

struct Topology {
    // Null if the machine lacks it, or this process may not use it.
    const Cpu* find_usable(unsigned number) const;
    CpuNumbers usable() const;  // ascending
    // How many threads can run at once: the usable CPUs, or the quota rounded up if that is less.
    std::size_t capacity() const;
    // How many packages, cores and so on hold the usable ones of these CPUs.
    std::size_t count(unsigned Cpu::* level, const CpuNumbers& numbers) const;

    std::vector<Cpu> cpus;        // by logical index, so those of one core are neighbours
    std::optional<double> quota;  // in CPUs
    bool is_this_machine = true;
};

// Ascending numbers as "0-3,8".
std::string spell_cpus(const CpuNumbers& numbers);

}  // namespace hornbill
