#include "threads/cpu_list.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace hornbill {
namespace {

struct PlaceName {
    std::string_view name;
    unsigned Cpu::* level;
};

constexpr auto place_names = std::to_array<PlaceName>({
    {"package", &Cpu::package},
    {"socket", &Cpu::package},
    {"numa", &Cpu::node},
    {"numanode", &Cpu::node},
    {"node", &Cpu::node},
    {"l3", &Cpu::cache},
    {"l3cache", &Cpu::cache},
    {"core", &Cpu::core},
    {"pu", &Cpu::index},
});

std::pair<unsigned, unsigned> parse_cpu_range(std::string_view text) {
    const auto [before, after, is_range] = cut(text, '-');
    const auto first = parse_integer<std::uint16_t>(trim(before));
    const auto last = is_range ? parse_integer<std::uint16_t>(trim(after)) : first;
    if (!first || !last)
        throw Error{"'{}' is not a number up to 65535, a range, all, or a place such as numa:0",
                    text};
    if (*first > *last) throw Error{"the range '{}' is reversed; write {}-{}", text, *last, *first};
    return {*first, *last};
}

// One CPU of each core, and only then a second of any.
void put_whole_cores_first(CpuNumbers& numbers, const Topology& topology) {
    std::map<unsigned, unsigned> seen_on_core;
    std::map<unsigned, unsigned> turn;
    for (const unsigned number : numbers)
        if (const Cpu* cpu = topology.find(number)) turn[number] = seen_on_core[cpu->core]++;
    std::ranges::stable_sort(numbers, {}, [&](unsigned number) { return turn[number]; });
}

}  // namespace

CpuList::CpuList(const Setting& setting) {
    for (std::string text : setting.texts()) {
        // From --set, a whole list arrives as one text.
        std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == '"' || c == '\''; });
        try {
            for (const std::string_view item : split(text, ',')) add(lowercase(item));
        } catch (const Error& error) {
            setting.refuse(error.what());
        }
    }
}

void CpuList::add(std::string_view item) {
    if (item == "all") {
        places_.push_back({"all", {}});
    } else if (item.find(':') == std::string_view::npos) {
        const auto [first, last] = parse_cpu_range(item);
        for (unsigned number = first; number <= last; ++number) numbers_.push_back(number);
        std::ranges::sort(numbers_);
        numbers_.erase(std::ranges::unique(numbers_).begin(), numbers_.end());
    } else {
        Place& place = places_.emplace_back(Place{std::string{item}, {}});
        for (const std::string_view step : split(item, '.')) {
            const Halves halves = cut(step, ':');
            const auto* known = std::ranges::find(place_names, halves.before, &PlaceName::name);
            if (known == place_names.end())
                throw Error{"'{}' is not one of: package, numa, l3, core, pu", halves.before};
            const auto [first, last] = parse_cpu_range(halves.after);
            place.steps.push_back({known->level, first, last});
        }
    }
}

std::vector<Cpu> CpuList::cpus_of(const Place& place, const Topology& topology) {
    std::vector<Cpu> chosen = topology.cpus;
    const Step* outer = nullptr;
    for (const Step& step : place.steps) {
        // The lowest index at this level, in each object that the outer step chose.
        std::map<unsigned, unsigned> bases;
        std::vector<Cpu> inner;
        for (const Cpu& cpu : chosen) {
            unsigned index = cpu.*step.level;
            if (outer != nullptr)
                index -= bases.try_emplace(cpu.*outer->level, index).first->second;
            if (index >= step.first && index <= step.last) inner.push_back(cpu);
        }
        chosen = std::move(inner);
        outer = &step;
    }
    std::erase_if(chosen, [](const Cpu& cpu) { return !cpu.allowed; });
    return chosen;
}

CpuList::Resolved CpuList::resolve(const Topology& topology) const {
    Resolved resolved;
    CpuNumbers lacking;
    std::ranges::set_difference(numbers_, topology.allowed(), std::back_inserter(lacking));
    if (!lacking.empty())
        resolved.missing.push_back((lacking.size() == 1 ? "CPU " : "CPUs ") + spell_cpus(lacking));

    std::set<unsigned> all{numbers_.begin(), numbers_.end()};
    for (const Place& place : places_) {
        const std::vector<Cpu> cpus = cpus_of(place, topology);
        if (cpus.empty()) resolved.missing.push_back(place.text);
        for (const Cpu& cpu : cpus) all.insert(cpu.number);
    }
    // Numbers and `all` are taken in ascending order, as Suricata takes them.
    resolved.numbers.assign(all.begin(), all.end());
    if (std::ranges::any_of(places_, [](const Place& place) { return !place.steps.empty(); }))
        put_whole_cores_first(resolved.numbers, topology);
    return resolved;
}

}  // namespace hornbill
