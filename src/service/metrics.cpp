#include "service/metrics.h"

#ifdef HAVE_METRICS
#include <fmt/format.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/text.h"

namespace hornbill {
namespace {

using prometheus::MetricFamily;
using prometheus::MetricType;
using MetricLabels = std::vector<prometheus::ClientMetric::Label>;

// The name of a label, by how the name of its row begins. A row `NAME_by_sid.*` says it itself.
constexpr auto label_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"app_layer.", "protocol"},
    {"decoder.", "event"},
    {"stream.", "event"},
    {"exception_policy.", "policy"},
    {"flow.end.", "state"},
});

std::string label_name_of(std::string_view before_the_star) {
    if (const std::size_t by = before_the_star.rfind("_by_"); by != std::string_view::npos)
        return std::string{cut(after(before_the_star, by + 4), '.').before};
    for (const auto& [start, name] : label_names)
        if (before_the_star.starts_with(start)) return std::string{name};
    return "kind";
}

MetricLabels labels_of(const Stats::Entry& entry) {
    const Halves around = cut(entry.row->name, '*');
    if (!around.found) return {};
    const Bytes value =
        after(first(entry.name, entry.name.size() - around.after.size()), around.before.size());
    return {{label_name_of(around.before), std::string{value}}};
}

class MetricList {
public:
    // Prometheus wants the samples of one name together.
    void add(std::string name, MetricType type, const std::string& help, double value,
             MetricLabels labels = {}) {
        name = "hornbill_" + name;
        if (type == MetricType::Counter && !name.ends_with("_total")) name += "_total";
        auto family = std::ranges::find(families_, name, &MetricFamily::name);
        if (family == families_.end()) family = families_.insert(family, {name, help, type, {}});
        prometheus::ClientMetric& sample = family->metric.emplace_back();
        sample.label = std::move(labels);
        sample.counter.value = sample.gauge.value = value;
    }

    void add(const Stats::Entry& entry, MetricLabels labels);

    std::string text() const { return prometheus::TextSerializer{}.Serialize(families_); }

private:
    std::vector<MetricFamily> families_;
};

void MetricList::add(const Stats::Entry& entry, MetricLabels labels) {
    using enum CounterRow::Kind;
    const CounterRow& row = *entry.row;
    if (row.kind == absent) return;
    std::string name{row.name};
    if (const std::size_t star = name.find(".*"); star != std::string::npos) name.erase(star, 2);
    std::ranges::replace_if(name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    std::string help{row.help};
    auto value = static_cast<double>(entry.value);
    // Prometheus has times in seconds.
    if (Bytes rest = row.help; name.ends_with("_ms") && consume(rest, "milli")) {
        name.replace(name.size() - 2, 2, "seconds");
        help = rest;
        value /= 1000;
    }
    if (row.kind == configured) help += " were inspected only in part, as configured";
    add(name, row.kind == gauge || row.kind == peak ? MetricType::Gauge : MetricType::Counter,
        fmt::format("How many {}.", help), value, std::move(labels));
}

}  // namespace

std::string as_metrics(const StatsReport& report) {
    MetricList list;
    list.add("uptime_seconds", MetricType::Gauge, "How long the engine has run.",
             static_cast<double>(report.uptime.count()));
    list.add("rules_loaded_timestamp_seconds", MetricType::Gauge,
             "When the rules were last loaded.",
             static_cast<double>(epoch_seconds(report.rules_loaded_at)));
    for (const Stats::Entry& entry : report.totals.entries()) {
        list.add(entry, labels_of(entry));
        if (entry.row->kind == CounterRow::Kind::sum && !entry.row->cure.empty())
            list.add("blind_spots", MetricType::Counter,
                     "Each counter of what was not inspected or logged.",
                     static_cast<double>(entry.value), {{"counter", entry.name}});
    }
    for (const StatsReport::Thread& thread : report.threads)
        for (const Stats::Entry& entry : thread.counters.entries())
            if (entry.name.starts_with("thread.")) list.add(entry, {{"thread", thread.name}});
    return list.text();
}

}  // namespace hornbill
#endif
