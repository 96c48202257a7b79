#include "engine/counter_collector.h"

#include "base/wall_clock.h"

namespace hornbill {
namespace {

void add_usage(Stats& stats, const ThreadUsage& usage) {
    const auto milliseconds = [](std::chrono::nanoseconds time) {
        return static_cast<std::uint64_t>(time / std::chrono::milliseconds{1});
    };
    stats.add("thread.packets", usage.packets);
    stats.add("thread.busy_ms", milliseconds(usage.busy));
    stats.add("thread.waiting_ms", milliseconds(usage.waiting));
}

void add_mean_packet_size(Stats& stats) {
    const std::uint64_t packets = stats["decoder.pkts"];
    stats.add("decoder.avg_pkt_size", packets == 0 ? 0 : stats["decoder.bytes"] / packets);
}

}  // namespace

CounterCollector::CounterCollector(const Layout& layout, std::span<const ThreadMeter> meters,
                                   std::size_t readers)
    : layout_{layout},
      meters_{meters},
      started_at_{wall_clock()},
      readers_(readers),
      workers_(layout.count(Role::worker)),
      rules_loaded_at_{started_at_} {}

void CounterCollector::note_rules(const Ruleset* ruleset) {
    if (ruleset == nullptr) return;
    const std::scoped_lock lock{mutex_};
    rules_ = {};
    rules_.add("detect.rules_loaded", ruleset->loaded().loaded);
    rules_.add("detect.rules_failed", ruleset->loaded().failed);
    rules_.add("detect.rules_skipped", ruleset->loaded().skipped);
    rules_loaded_at_ = wall_clock();
}

bool CounterCollector::post(std::size_t reader, Batch& batch) {
    const std::scoped_lock lock{mutex_};
    ReaderScore& score = readers_[reader];
    score.counters = *batch.reader_stats;
    score.has_ended = batch.is_last;
    score.is_due = score.is_due || batch.ends_interval;
    for (std::size_t worker = 0; worker < workers_.size(); ++worker)
        if (readers_.size() == 1 || worker == reader)
            workers_[worker] = std::move(batch.shares[worker].stats);

    if (!std::ranges::all_of(readers_, &ReaderScore::is_due)) return false;
    for (ReaderScore& each : readers_) each.is_due = each.has_ended;
    return true;
}

StatsReport CounterCollector::next_report(const Stats& others, bool by_thread) {
    const std::scoped_lock lock{mutex_};
    return logged_ = add_up(others, by_thread);
}

StatsReport CounterCollector::current_report(const Stats& others, bool by_thread) const {
    const std::scoped_lock lock{mutex_};
    return add_up(others, by_thread);
}

StatsReport CounterCollector::add_up(const Stats& others, bool by_thread) const {
    const Time now = wall_clock();
    StatsReport report{.totals = others,
                       .previous = logged_.totals,
                       .now = now,
                       .uptime = std::chrono::floor<Seconds>(std::max(now - started_at_, {})),
                       .rules_loaded_at = rules_loaded_at_};
    report.totals.merge(rules_);
    for (const Stats& worker : workers_) report.totals.merge(worker);
    for (const ReaderScore& reader : readers_) report.totals.merge(reader.counters);
    add_mean_packet_size(report.totals);
    if (!by_thread) return report;
    // The threads that read come first, and the last one writes.
    const std::size_t first = layout_.count(Role::management);
    const std::size_t writer = layout_.threads.size() - 1;
    for (std::size_t index = 0; first + index < layout_.threads.size(); ++index) {
        const ThreadPlan& plan = layout_.threads[first + index];
        Stats counters = plan.role == Role::worker ? workers_[plan.index] : Stats{};
        if (index < readers_.size()) {
            counters.merge(readers_[index].counters);
            add_mean_packet_size(counters);
        }
        if (first + index == writer) counters.merge(others);
        add_usage(counters, meters_[first + index].usage());
        report.threads.push_back(
            {plan.name, std::move(counters),
             logged_.threads.empty() ? Stats{} : logged_.threads[index].counters});
    }
    return report;
}

}  // namespace hornbill
