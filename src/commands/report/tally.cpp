#include "commands/report/tally.h"

#include <algorithm>
#include <tuple>

#include "commands/report/json_view.h"
#include "commands/report/limits.h"

namespace hornbill::report {

void Tally::add(Bytes name, std::uint64_t amount) {
    name = shortened(name, limits::name_bytes);
    if (name.empty()) return;
    if (const auto known = amounts_.find(name); known != amounts_.end()) {
        known->second += amount;
        return;
    }
    if (amounts_.size() == limits::tallied_names) forget_the_smaller_half();
    amounts_.emplace(name, amount);
}

std::vector<Tally::Entry> Tally::largest(std::size_t count) const {
    std::vector<Entry> entries;
    for (const auto& [name, amount] : amounts_) entries.push_back({name, amount});
    std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
        return std::tie(b.amount, a.name) < std::tie(a.amount, b.name);
    });
    entries.resize(std::min(count, entries.size()));
    return entries;
}

void Tally::forget_the_smaller_half() {
    std::vector<std::uint64_t> amounts;
    for (const auto& [name, amount] : amounts_) amounts.push_back(amount);
    const auto median = amounts.begin() + (std::ssize(amounts) / 2);
    std::ranges::nth_element(amounts, median);
    std::erase_if(amounts_, [&](const auto& entry) { return entry.second <= *median; });
    error_ += *median;
    has_forgotten_ = true;
}

}  // namespace hornbill::report
