#include "output/log_writer.h"

#include <algorithm>

namespace hornbill {

LogWriter::LogWriter(const OutputSettings& settings, Destination destination)
    : settings_{settings} {
    for (const auto& log : settings.logs)
        files_.emplace_back(destination == Destination::logs ? log.path : "/dev/null",
                            log.append ? OpenFile::Mode::append : OpenFile::Mode::overwrite);
}

void LogWriter::write(std::span<const EventBuffer> workers) {
    for (std::size_t log = 0; log < files_.size(); ++log) {
        heads_.clear();
        for (const EventBuffer& worker : workers)
            if (!worker.lane(log).stretches.empty()) heads_.push_back({&worker.lane(log)});
        if (heads_.size() == 1) files_[log].write(heads_.front().lane->text.view());
        if (heads_.size() > 1) merge(log);
    }
}

void LogWriter::merge(std::size_t log) {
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
        files_[log].write(merged_.view());
        merged_.clear();
    }
}

void LogWriter::write(const StatsReport& report) {
    for (const StatsOptions& options : settings_.eve_stats) {
        merged_.clear();
        append_stats_record(merged_, report, options, settings_.sensor_name);
        files_[options.log].write(merged_.view());
    }
    for (const StatsOptions& options : settings_.stats_logs) {
        merged_.clear();
        append_stats_table(merged_, report, options);
        files_[options.log].write(merged_.view());
    }
}

void LogWriter::close() {
    for (OpenFile& file : files_) file.close();
}

}  // namespace hornbill
