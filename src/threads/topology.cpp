#include "threads/topology.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace hornbill {
namespace {

CpuNumbers numbers_of(const std::vector<Cpu>& cpus, bool Cpu::* wanted) {
    CpuNumbers numbers;
    for (const Cpu& cpu : cpus)
        if (cpu.*wanted) numbers.push_back(cpu.number);
    std::ranges::sort(numbers);
    return numbers;
}

}  // namespace

const Cpu* Topology::find(unsigned number) const {
    const auto found = std::ranges::find(cpus, number, &Cpu::number);
    return found != cpus.end() && found->allowed ? &*found : nullptr;
}

CpuNumbers Topology::usable() const { return numbers_of(cpus, &Cpu::usable); }
CpuNumbers Topology::allowed() const { return numbers_of(cpus, &Cpu::allowed); }

CpuNumbers Topology::near(const std::string& interface) const {
    const auto found = interfaces.find(interface);
    return found == interfaces.end() ? CpuNumbers{} : found->second;
}

std::size_t Topology::capacity() const { return within_quota(usable().size()); }

std::size_t Topology::within_quota(std::size_t count) const {
    if (!quota) return count;
    return std::min(count, static_cast<std::size_t>(std::max(std::ceil(*quota), 1.0)));
}

std::size_t Topology::count(unsigned Cpu::* level, const CpuNumbers& numbers) const {
    std::set<unsigned> holders;
    for (const unsigned number : numbers)
        if (const Cpu* cpu = find(number)) holders.insert(cpu->*level);
    return holders.size();
}

std::string spell_cpus(const CpuNumbers& numbers) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
        text += fmt::format("{}{}", first == 0 ? "" : ",", numbers[first]);
        if (last > first) text += fmt::format("-{}", numbers[last]);
    }
    return text;
}

}  // namespace hornbill
