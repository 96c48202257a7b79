#include "output/log_writer.h"

#include <algorithm>

#include "base/text.h"
#include "output/sinks/artefact_sink.h"
#include "output/sinks/file_sink.h"

namespace hornbill {

LogWriter::LogWriter(const OutputSettings& settings) : settings_{settings} { open(false); }

LogWriter::LogWriter(const OutputSettings& settings, const LineReceiver& onlooker)
    : settings_{settings} {
    while (onlooker && sinks_.size() < settings.logs.size())
        sinks_.push_back(in_memory(onlooker).open(false));
}

LogWriter::LogWriter(const OutputSettings& settings, Messages& log) : settings_{settings} {
    constexpr std::size_t capacity = std::size_t{32} << 20U;
    open(true);
    std::vector<Backlog::Outlet> outlets;
    for (std::size_t lane = 0; lane < sinks_.size(); ++lane)
        outlets.push_back({sinks_[lane].get(), lane < settings.logs.size()
                                                   ? settings.logs[lane].path
                                                   : "the disk for stored files and packets"});
    backlog_.emplace(outlets, capacity, log);
}

void LogWriter::check(const OutputSettings& settings, bool is_live) {
    for (const LogDestination& log : settings.logs)
        if (log.check) log.check(!is_live);
    for (const std::string& directory : settings.directories) check_directory(directory);
}

void LogWriter::open(bool is_live) {
    check(settings_, is_live);
    sinks_.resize(settings_.logs.size());
    sinks_.push_back(std::make_unique<ArtefactSink>(settings_));
    // No log is emptied until all the others are open.
    for (const bool is_emptied : {false, true})
        for (std::size_t lane = 0; lane < settings_.logs.size(); ++lane)
            if (const LogDestination& log = settings_.logs[lane]; log.is_emptied == is_emptied)
                sinks_[lane] = log.open(!is_live);
}

void LogWriter::write(std::span<const EventBuffer> workers) {
    if (!must_reopen_ && std::ranges::all_of(workers, &EventBuffer::empty)) return;
    const std::scoped_lock lock{mutex_};
    if (must_reopen_.exchange(false))
        for (const std::unique_ptr<LogSink>& sink : sinks_) sink->reopen();
    for (std::size_t lane = 0; lane < settings_.lanes(); ++lane) write_lane(workers, lane);
}

void LogWriter::write_lane(std::span<const EventBuffer> workers, std::size_t lane) {
    // Small enough to stay in the cache on its way to the kernel.
    constexpr std::size_t block_size = std::size_t{256} << 10U;
    merged_.clear();
    for (merge_.start(workers, lane); !merge_.is_done();) {
        const Bytes text = merge_.take().text;
        if (merged_.empty() && merge_.is_done()) return deliver(lane, text);
        merged_.append(text);
        if (merged_.size() < block_size && !merge_.is_done()) continue;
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
    } else if (lane < sinks_.size()) {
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
