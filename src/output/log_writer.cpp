#include "output/log_writer.h"

#include <algorithm>

#include "base/text.h"
#include "output/sinks/artefact_sink.h"

namespace hornbill {

LogWriter::LogWriter(const OutputSettings& settings, Destination destination)
    : settings_{settings} {
    if (destination == Destination::logs) open(true);
}

LogWriter::LogWriter(const OutputSettings& settings, Messages& log) : settings_{settings} {
    constexpr std::size_t capacity = std::size_t{32} << 20U;
    open(false);
    std::vector<Backlog::Outlet> outlets;
    for (std::size_t lane = 0; lane < sinks_.size(); ++lane)
        outlets.push_back({sinks_[lane].get(), lane < settings.logs.size()
                                                   ? settings.logs[lane].path
                                                   : "the disk for stored files and packets"});
    backlog_.emplace(outlets, capacity, log);
}

void LogWriter::open(bool must_connect) {
    for (const LogDestination& log : settings_.logs) sinks_.push_back(open_sink(log, must_connect));
    sinks_.push_back(std::make_unique<ArtefactSink>(settings_));
}

void LogWriter::write(std::span<const EventBuffer> workers) {
    if (!must_reopen_ && std::ranges::all_of(workers, &EventBuffer::empty)) return;
    const std::scoped_lock lock{mutex_};
    if (must_reopen_.exchange(false))
        for (const std::unique_ptr<LogSink>& sink : sinks_) sink->reopen();
    for (std::size_t lane = 0; lane < settings_.lanes(); ++lane) {
        heads_.clear();
        for (const EventBuffer& worker : workers)
            if (!worker.lane(lane).stretches.empty()) heads_.push_back({&worker.lane(lane)});
        if (heads_.size() == 1) deliver(lane, heads_.front().lane->text.view());
        if (heads_.size() > 1) merge(lane);
    }
}

void LogWriter::merge(std::size_t lane) {
    // Small enough to stay in the cache on its way to the kernel.
    constexpr std::size_t block_size = std::size_t{256} << 10U;
    const auto later = [](const Head& a, const Head& b) { return a.position() > b.position(); };
    std::ranges::make_heap(heads_, later);
    merged_.clear();
    while (!heads_.empty()) {
        std::ranges::pop_heap(heads_, later);
        Head& head = heads_.back();
        const auto& stretches = head.lane->stretches;
        const std::size_t start = head.next == 0 ? 0 : stretches[head.next - 1].end;
        merged_.append(head.lane->text.view().substr(start, stretches[head.next].end - start));
        if (++head.next == stretches.size()) {
            heads_.pop_back();
        } else {
            std::ranges::push_heap(heads_, later);
        }
        if (merged_.size() < block_size && !heads_.empty()) continue;
        deliver(lane, merged_.view());
        merged_.clear();
    }
}

void LogWriter::deliver(std::size_t lane, Bytes records) {
    if (lane < settings_.logs.size() && !settings_.logs[lane].prefix.empty()) {
        prefixed_.clear();
        for (Halves line = cut(records, '\n'); line.found; line = cut(line.after, '\n')) {
            prefixed_.append(settings_.logs[lane].prefix);
            prefixed_.append(line.before);
            prefixed_.append('\n');
        }
        records = prefixed_.view();
    }
    if (backlog_) {
        backlog_->add(lane, records);
    } else if (!sinks_.empty()) {
        while (!records.empty()) records.remove_prefix(sinks_[lane]->offer(records));
    }
}

void LogWriter::write(const StatsReport& report) {
    const std::scoped_lock lock{mutex_};
    for (const StatsOptions& options : settings_.eve_stats) {
        merged_.clear();
        append_stats_record(merged_, report, options, settings_.sensor_name);
        deliver(options.log, merged_.view());
    }
    for (const StatsOptions& options : settings_.stats_logs) {
        merged_.clear();
        append_stats_table(merged_, report, options);
        deliver(options.log, merged_.view());
    }
}

void LogWriter::report(Stats& stats) const {
    if (backlog_) stats.add("unseen.lost_records", backlog_->lost());
    for (const std::unique_ptr<LogSink>& sink : sinks_) sink->report(stats);
}

void LogWriter::reopen() {
    if (backlog_) {
        backlog_->reopen();
    } else {
        must_reopen_ = true;
    }
}

void LogWriter::close() {
    for (const std::unique_ptr<LogSink>& sink : sinks_) sink->close();
}

}  // namespace hornbill
