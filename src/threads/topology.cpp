#include "threads/topology.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace hornbill {

const Cpu* Topology::find_usable(unsigned number) const {
    const auto found = std::ranges::find(cpus, number, &Cpu::number);
    return found != cpus.end() && found->usable ? &*found : nullptr;
}

CpuNumbers Topology::usable() const {
    CpuNumbers numbers;
    for (const Cpu& cpu : cpus)
        if (cpu.usable) numbers.push_back(cpu.number);
    std::ranges::sort(numbers);
    return numbers;
}

std::size_t Topology::capacity() const {
    const auto allowed = static_cast<double>(std::ranges::count(cpus, true, &Cpu::usable));
    return static_cast<std::size_t>(std::clamp(std::ceil(quota.value_or(allowed)), 1.0, allowed));
}

std::size_t Topology::count(unsigned Cpu::* level, const CpuNumbers& numbers) const {
    std::set<unsigned> holders;
    for (const unsigned number : numbers)
        if (const Cpu* cpu = find_usable(number)) holders.insert(cpu->*level);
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
