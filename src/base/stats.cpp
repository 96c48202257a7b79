#include "base/stats.h"

#include <map>
#include <stdexcept>

namespace hornbill {
namespace {

// These are listed only in a run that has their part.
constexpr auto optional_prefixes = std::to_array<std::string_view>(
    {"capture.kernel_ifdrops", "capture.", "ips.", "pcap_log.", "thread.", "detect.rules_"});

bool is_family(std::string_view name) { return name.find('*') != std::string_view::npos; }

void add_to(Stats::Entry& entry, std::uint64_t count) {
    const bool is_peak = entry.row->kind == CounterRow::Kind::peak;
    entry.value = is_peak ? std::max(entry.value, count) : entry.value + count;
}

std::size_t rank_of(const CounterRow* row) {
    const bool is_of_protocol = row->name.starts_with("app_layer.") && is_family(row->name);
    return static_cast<std::size_t>(
        std::ranges::find(counter_names, is_of_protocol ? "app_layer.flow.*" : row->name) -
        counter_names.begin());
}

}  // namespace

const CounterRow& counter_named(std::string_view name) {
    const auto* found = std::ranges::find(counter_table, name, &CounterRow::name);
    if (found == counter_table.end()) throw std::logic_error{std::string{name} + " is no counter"};
    return *found;
}

void Stats::add(Counter family, std::string_view label, std::uint64_t count) {
    std::string name{family.name()};
    name.replace(name.find('*'), 1, label);
    add(counter_table[family.index()], std::move(name), count);
}

void Stats::add(const CounterRow& row, std::string name, std::uint64_t count) {
    add_to(entries_[place_of(row, std::move(name))], count);
}

void Stats::merge(const Stats& other) {
    // Threads report the same counters in much the same order, which spares most searches.
    std::size_t place = 0;
    for (const auto& [row, name, value] : other.entries_) {
        if (place >= entries_.size() || entries_[place].name != name) place = place_of(*row, name);
        add_to(entries_[place++], value);
    }
}

std::uint64_t Stats::named(std::string_view name) const {
    const Entry* found = find(name);
    return found == nullptr ? 0 : found->value;
}

std::vector<Stats::Entry> Stats::entries() const {
    const auto is_expected = [&](std::string_view name) {
        const auto* prefix = std::ranges::find_if(
            optional_prefixes, [&](std::string_view each) { return name.starts_with(each); });
        if (prefix == optional_prefixes.end()) return true;
        const auto reported = search(*prefix);
        return reported != by_name_.end() && entries_[*reported].name.starts_with(*prefix);
    };
    std::multimap<std::size_t, Entry> ranked;
    for (const Entry& entry : entries_) ranked.emplace(rank_of(entry.row), entry);
    for (const CounterRow& row : counter_table)
        if (!is_family(row.name) && find(row.name) == nullptr && is_expected(row.name))
            ranked.emplace(rank_of(&row), Entry{&row, std::string{row.name}, 0});

    std::vector<Entry> all;
    all.reserve(ranked.size());
    for (auto& [rank, entry] : ranked) all.push_back(std::move(entry));
    return all;
}

Stats::Places::const_iterator Stats::search(std::string_view name) const {
    return std::ranges::partition_point(
        by_name_, [&](std::size_t place) { return entries_[place].name < name; });
}

const Stats::Entry* Stats::find(std::string_view name) const {
    const auto found = search(name);
    return found != by_name_.end() && entries_[*found].name == name ? &entries_[*found] : nullptr;
}

std::size_t Stats::place_of(const CounterRow& row, std::string name) {
    const auto next = search(name);
    if (next != by_name_.end() && entries_[*next].name == name) return *next;
    entries_.push_back({&row, std::move(name), 0});
    return *by_name_.insert(next, entries_.size() - 1);
}

void Counters::report(Stats& stats) const {
    for (std::size_t index = 0; index < values_.size(); ++index)
        if (values_[index] != 0) stats.add(counter_table[index], values_[index]);
}

}  // namespace hornbill
