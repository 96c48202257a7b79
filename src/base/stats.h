#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/counter_table.h"
#include "base/named.h"

namespace hornbill {

inline constexpr auto counter_names = [] {
    std::array<std::string_view, counter_table.size()> names;
    std::ranges::transform(counter_table, names.begin(), &CounterRow::name);
    return names;
}();

// A name in the table of counters. Any other does not compile.
using Counter = Named<counter_names>;

// For a name that is put together. It must be in the table.
const CounterRow& counter_named(std::string_view name);

// A snapshot of counters, summed over the threads that reported.
class Stats {
public:
    struct Entry {
        const CounterRow* row;
        std::string name;  // with its label
        std::uint64_t value;
    };

    void add(Counter counter, std::uint64_t count) { add(counter_table[counter.index()], count); }
    // The row must outlive the snapshot.
    void add(const CounterRow& row, std::uint64_t count) { add(row, std::string{row.name}, count); }
    // For a row with a `*`.
    void add(Counter family, std::string_view label, std::uint64_t count);
    // As an entry has it.
    void add(const CounterRow& row, std::string name, std::uint64_t count);
    void merge(const Stats& other);

    std::uint64_t operator[](Counter counter) const { return named(counter.name()); }
    std::uint64_t named(std::string_view name) const;
    // In the table's order, with a 0 for those that were not reported. The families of `app_layer`
    // are as one row, and labels keep the order in which they were added.
    std::vector<Entry> entries() const;

private:
    using Places = std::vector<std::size_t>;

    // Of the first name that does not come before this one.
    Places::const_iterator search(std::string_view name) const;
    const Entry* find(std::string_view name) const;
    // It makes the entry if there is none.
    std::size_t place_of(const CounterRow& row, std::string name);

    std::vector<Entry> entries_;
    Places by_name_;  // not a map, since a large pool makes and copies many snapshots
};

// What one part of one thread has counted: `++counters["tcp.syn"]` costs one increment.
class Counters {
public:
    std::uint64_t& operator[](Counter counter) { return values_[counter.index()]; }
    std::uint64_t operator[](Counter counter) const { return values_[counter.index()]; }

    void report(Stats& stats) const;

private:
    std::array<std::uint64_t, counter_table.size()> values_{};
};

// How often each of a table of events has been raised.
template <const auto& names>
class EventCounts {
public:
    void count_each(const NamedSet<names>& set, std::uint64_t times = 1) {
        set.for_each([&](std::size_t index) { counts_[index] += times; });
    }

    template <typename Visit>
    void for_each(Visit visit) const {
        for (std::size_t index = 0; index < names.size(); ++index)
            visit(names[index], counts_[index]);
    }

private:
    std::array<std::uint64_t, names.size()> counts_{};
};

}  // namespace hornbill
