#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/named.h"

namespace hornbill {

// A snapshot of counters by dotted name, summed over the threads that reported.
class Stats {
public:
    using Values = std::map<std::string, std::uint64_t, std::less<>>;

    void add(std::string_view name, std::uint64_t count) { values_[std::string{name}] += count; }
    void raise_to(std::string_view name, std::uint64_t peak);
    void merge(const Stats& other);

    std::uint64_t operator[](std::string_view name) const;
    const Values& values() const { return values_; }

private:
    Values values_;
    Values peaks_;  // those that merge by maximum
};

// One thread's counters: `counters["tcp.syn"]++` costs one increment.
template <const auto& names>
class Counters {
public:
    std::uint64_t& operator[](Named<names> name) { return values_[name.index()]; }
    std::uint64_t operator[](Named<names> name) const { return values_[name.index()]; }

    std::uint64_t at(std::size_t index) const { return values_[index]; }

    void count_each(const NamedSet<names>& set) {
        set.for_each([&](std::size_t index) { ++values_[index]; });
    }

    void report(Stats& stats, const std::string& prefix = {}) const {
        for (std::size_t i = 0; i < names.size(); ++i)
            stats.add(prefix + std::string{names[i]}, values_[i]);
    }

private:
    std::array<std::uint64_t, names.size()> values_{};
};

}  // namespace hornbill
