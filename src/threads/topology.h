// A machine's CPUs as plain data, so that threads can be laid out for any machine.
#pragma once

#include <map>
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
    bool usable = true;   // by threads that name no CPUs: it is in the affinity mask and the cpuset
    bool allowed = true;  // for those that name it: it is in the cpuset
};

struct Topology {
    // Null if the machine lacks it, or the cpuset does.
    const Cpu* find(unsigned number) const;
    // These three are ascending.
    CpuNumbers usable() const;
    CpuNumbers allowed() const;
    CpuNumbers near(const std::string& interface) const;  // none if its place is unknown
    // How many threads can run at once: the usable CPUs, or the quota rounded up if that is less.
    std::size_t capacity() const;
    // The same for so many CPUs.
    std::size_t within_quota(std::size_t count) const;
    // How many packages, cores and so on hold the allowed ones of these CPUs.
    std::size_t count(unsigned Cpu::* level, const CpuNumbers& numbers) const;

    std::vector<Cpu> cpus;        // by logical index, so those of one core are neighbours
    std::optional<double> quota;  // in CPUs
    bool is_this_machine = true;
    std::map<std::string, CpuNumbers> interfaces{};  // the CPUs near each
};

// Ascending numbers as "0-3,8".
std::string spell_cpus(const CpuNumbers& numbers);

}  // namespace hornbill
