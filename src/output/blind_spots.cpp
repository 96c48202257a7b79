#include "output/blind_spots.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/bytes.h"
#include "base/text.h"

namespace hornbill {
namespace {

using Entries = std::vector<Stats::Entry>;

// The commonest labels of the row itself, or of a row such as `NAME_by_sid.*`.
std::string name_the_causes(const CounterRow& row, Entries entries) {
    constexpr std::size_t most_named = 5;
    const std::string by = fmt::format("{}_by_", row.name);
    std::erase_if(entries, [&](const Stats::Entry& entry) {
        const bool is_labelled = entry.row == &row && entry.name != row.name;
        return entry.value == 0 || !(is_labelled || entry.name.starts_with(by));
    });
    if (entries.empty()) return {};
    std::ranges::stable_sort(entries, std::greater{}, &Stats::Entry::value);
    const Halves around = cut(entries.front().row->name, '*');
    std::vector<std::string_view> labels;
    for (const Stats::Entry& entry : std::span{entries}.first(std::min(entries.size(), most_named)))
        labels.push_back(after(first(entry.name, entry.name.size() - around.after.size()),
                               around.before.size()));
    return fmt::format(" ({}{}{})", around.before.ends_with("_sid.") ? "sid " : "",
                       fmt::join(labels, ", "), entries.size() > most_named ? " and more" : "");
}

}  // namespace

void BlindSpots::warn_of_new(const Stats& stats, Reminder::Clock::time_point now) {
    const std::scoped_lock lock{mutex_};
    const Entries entries = stats.entries();
    std::vector<std::string> configured;
    for (const auto& [row, name, value] : entries) {
        if (value == 0 || row->cure.empty()) continue;
        std::uint64_t total = 0;
        for (const Stats::Entry& each : entries) total += each.row == row ? each.value : 0;
        Known& known = known_[row];
        if (total <= known.total || !known.reminder.is_due(now)) continue;
        const std::uint64_t before = std::exchange(known.total, total);
        const std::string count = fmt::format("{}{}", total - before, before > 0 ? " more" : "");
        const bool is_of_drops = name == "capture.kernel_drops" && !cure_for_drops_.empty();
        if (row->kind == CounterRow::Kind::configured) {
            configured.push_back(fmt::format("{} {} ({})", count, row->help, row->cure));
        } else {
            messages_.warning("{} {}{}; {}", count, row->help, name_the_causes(*row, entries),
                              is_of_drops ? cure_for_drops_ : row->cure);
        }
    }
    if (!configured.empty())
        messages_.warning("as configured, only the start was inspected of {}; 0 is no limit",
                          fmt::join(configured, ", "));
}

void BlindSpots::warn_of_all(const Stats& stats) {
    known_.clear();
    warn_of_new(stats);
}

}  // namespace hornbill
