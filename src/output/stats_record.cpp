#include "output/stats_record.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "output/eve_fields.h"

namespace hornbill {
namespace {

// EVE has a place of another shape for these.
constexpr std::string_view rule_counters = "detect.rules_";

void write_rule_counts(JsonWriter& json, const StatsReport& report, TimeFormatter& times) {
    json.open_array("engines");
    json.open();
    json.number("id", 0);
    eve::write_time(json, "last_reload", report.rules_loaded_at, times);
    json.number("rules_loaded", report.totals["detect.rules_loaded"]);
    json.number("rules_failed", report.totals["detect.rules_failed"]);
    json.number("rules_skipped", report.totals["detect.rules_skipped"]);
    json.close();
    json.close_array();
}

// Sorted by name, counters with a common prefix are neighbours, and so share an object.
void write_counters(JsonWriter& json, const Stats& counters, const Stats& previous,
                    const StatsReport& report, const StatsOptions& options, TimeFormatter& times) {
    std::vector<std::string_view> open;
    std::vector<Stats::Entry> entries = counters.entries();
    std::ranges::sort(entries, {}, &Stats::Entry::name);
    for (const auto& [row, name, value] : entries) {
        const bool is_rule_count = name.starts_with(rule_counters);
        if (is_rule_count ? name != "detect.rules_loaded" : value == 0 && !options.zero_values)
            continue;
        std::vector<std::string_view> path = split(name, '.');
        const std::string_view leaf = path.back();
        path.pop_back();
        const auto shared =
            static_cast<std::size_t>(std::ranges::mismatch(open, path).in1 - open.begin());
        for (; open.size() > shared; open.pop_back()) json.close();
        for (; open.size() < path.size(); open.push_back(path[open.size()])) {
            json.key(path[open.size()]);
            json.open();
        }
        if (is_rule_count) {
            write_rule_counts(json, report, times);
            continue;
        }
        json.key(leaf);
        json.number(value);
        if (!options.deltas) continue;
        json.key(fmt::format("{}_delta", leaf));
        json.raw(std::to_string(static_cast<std::int64_t>(value - previous.named(name))));
    }
    for (; !open.empty(); open.pop_back()) json.close();
}

}  // namespace

void write_stats(JsonWriter& json, const StatsReport& report, const StatsOptions& options) {
    TimeFormatter times;
    json.number("uptime", static_cast<std::uint64_t>(report.uptime.count()));
    if (options.totals)
        write_counters(json, report.totals, report.previous, report, options, times);
    if (options.threads) {
        // Where Suricata puts them, although its schema has no place for them.
        json.open("threads");
        for (const StatsReport::Thread& thread : report.threads) {
            json.key(thread.name);
            json.open();
            write_counters(json, thread.counters, thread.previous, report, options, times);
            json.close();
        }
        json.close();
    }
}

void append_stats_record(ByteBuffer& out, const StatsReport& report, const StatsOptions& options,
                         std::string_view sensor_name) {
    TimeFormatter times;
    JsonWriter json{out};
    json.open();
    eve::write_time(json, "timestamp", report.now, times);
    json.text("event_type", "stats");
    json.open("stats");
    write_stats(json, report, options);
    json.close();
    if (!sensor_name.empty()) json.text("host", sensor_name);
    json.close_line();
}

void append_stats_table(ByteBuffer& out, const StatsReport& report, const StatsOptions& options) {
    const std::string rule = std::string(100, '-') + '\n';
    const auto row = [&](std::string_view name, std::string_view thread, const auto& value) {
        out.append(fmt::format("{:<60} | {:<25} | {}\n", name, thread, value));
    };
    ByteBuffer now;
    TimeFormatter{}.append_month_first(now, report.now);
    const std::int64_t up = report.uptime.count();
    out.append(fmt::format("{}Date: {} -- {} (uptime: {}d, {:02}h {:02}m {:02}s)\n{}", rule,
                           now.view().substr(0, 10), now.view().substr(11, 8), up / 86400,
                           up / 3600 % 24, up / 60 % 60, up % 60, rule));
    row("Counter", "TM Name", "Value");
    out.append(rule);
    const auto rows = [&](std::string_view thread, const Stats& counters) {
        for (const Stats::Entry& entry : counters.entries())
            if (entry.value != 0 || options.zero_values) row(entry.name, thread, entry.value);
    };
    if (options.totals) rows("Total", report.totals);
    if (options.threads)
        for (const StatsReport::Thread& thread : report.threads) rows(thread.name, thread.counters);
}

}  // namespace hornbill
