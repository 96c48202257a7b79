#include "output/log_writer.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "output/output_script.h"
#include "output/sinks/artefact_sink.h"
#include "output/sinks/file_sink.h"

namespace hornbill {
namespace {

// One word, since a dot would nest the counter.
std::string label_of(const LogDestination& log) {
    if (!log.label.empty()) return log.label;
    std::string label = std::filesystem::path{log.path}.filename();
    std::ranges::replace_if(label, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    return label;
}

}  // namespace

LogWriter::LogWriter(const OutputSettings& settings, std::size_t workers) : settings_{settings} {
    open(false, workers);
}

LogWriter::LogWriter(const OutputSettings& settings, const Onlooker& onlooker)
    : settings_{settings} {
    while (onlooker && sinks_.size() < settings.logs.size())
        sinks_.push_back(in_memory(onlooker(settings.logs[sinks_.size()])).open(false));
    if (settings.packet_log) pcap_planner_.emplace(settings);
}

LogWriter::LogWriter(const OutputSettings& settings, std::size_t workers,
                     const Backlog::Preparation& prepare, Messages& log)
    : settings_{settings} {
    constexpr std::size_t capacity = std::size_t{32} << 20U;
    open(true, workers);
    std::vector<Backlog::Outlet> outlets;
    for (const LogDestination& each : settings.logs)
        outlets.push_back({sinks_[outlets.size()], each.path, label_of(each)});
    outlets.push_back({sinks_.back(), "the disk for stored files and packets", "stored"});
    backlog_.emplace(outlets, capacity, prepare, log);
}

void LogWriter::check(const OutputSettings& settings, bool is_live) {
    for (const LogDestination& log : settings.logs)
        if (log.check) log.check(!is_live);
    for (const std::string& directory : settings.directories) check_directory(directory);
}

void LogWriter::open(bool is_live, std::size_t workers) {
    check(settings_, is_live);
    sinks_.resize(settings_.logs.size());
    sinks_.push_back(std::make_unique<ArtefactSink>(settings_, workers));
    if (settings_.packet_log) pcap_planner_.emplace(settings_);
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
        for (const std::shared_ptr<LogSink>& sink : sinks_) sink->reopen();
    // First, since alerts name the files that their packets go to.
    write_lane(workers, settings_.artefact_lane());
    for (std::size_t lane = 0; lane < settings_.logs.size(); ++lane) write_lane(workers, lane);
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
    if (pcap_planner_)
        records = lane == settings_.artefact_lane() ? pcap_planner_->plan(records)
                                                    : pcap_planner_->fill_gaps(lane, records);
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
        append_stats_record(merged_, report, options, settings_.host_in(options.log));
        deliver(options.log, merged_.view());
    }
    for (const StatsOptions& options : settings_.stats_logs) {
        merged_.clear();
        append_stats_table(merged_, report, options);
        deliver(options.log, merged_.view());
    }
    for (const std::shared_ptr<OutputScript>& script : settings_.scripts)
        if (script->subject() == OutputScript::Subject::stats && settings_.stats.enabled)
            script->log({}, {.stats = &report.totals, .previous_stats = &report.previous});
}

void LogWriter::report(Stats& stats) const {
    if (backlog_) backlog_->report(stats);
    for (const std::shared_ptr<LogSink>& sink : sinks_) sink->report(stats);
}

void LogWriter::reopen() {
    if (backlog_) {
        backlog_->reopen();
    } else {
        must_reopen_ = true;
    }
}

void LogWriter::close() {
    if (backlog_) return;  // each log's own thread has done it
    for (const std::shared_ptr<LogSink>& sink : sinks_) sink->close();
}

}  // namespace hornbill
