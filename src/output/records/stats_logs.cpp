// The outputs of the counters. The log writer makes their text, since no worker has them all.
#include "output/records/eve_output.h"

namespace hornbill {
namespace {

constexpr auto stats_scope_rows = table_of<StatsOptions>({
    {"totals", as::flag<&StatsOptions::totals>, "yes", "Show the sums over all threads"},
    {"threads", as::flag<&StatsOptions::threads>, "no", "Show each thread"},
});
constexpr auto stats_log_rows = table_of<StatsOptions>({
    {"", as::section<stats_scope_rows>, "", ""},
    {"null-values", as::flag<&StatsOptions::zero_values>, "no", "Show counters that are 0"},
});
constexpr auto stats_record_rows = table_of<StatsOptions>({
    {"", as::section<stats_scope_rows>, "", ""},
    {"null-values", as::flag<&StatsOptions::zero_values>, "yes", "Show counters that are 0"},
    {"deltas", as::flag<&StatsOptions::deltas>, "no", "Add the change since the last record"},
});

void add_stats_log(const Setting& entry, OutputSettings& all) {
    if (!all.stats.enabled) return;
    StatsOptions& options = all.stats_logs.emplace_back(stats_log_rows.read(entry));
    stats_scope_rows.fill(options, entry);
    options.log = all.add_log(entry, "stats.log");
}

void add_stats_records(const Setting& entry, const EveOptions& eve, OutputSettings& all) {
    if (!all.stats.enabled) entry.refuse("these records need stats.enabled");
    StatsOptions& options = all.eve_stats.emplace_back(stats_record_rows.read(entry));
    stats_scope_rows.fill(options, entry);
    options.log = eve.log;
}

}  // namespace

constinit const OutputType stats_log{
    .settings = stats_log_rows, .configure = add_stats_log, .has_log = true, .repeats = true};
constinit const EveType stats_records{stats_record_rows, add_stats_records};

}  // namespace hornbill
