// Settings are read, checked and opened in three steps, and only the last touches a file:
//
//     const OutputSettings settings{config, protocols, {.directory = "logs"}};
//     LogWriter::check(settings, is_live);  // -T ends here
//     LogWriter logs{settings};             // last of all, since it may empty a log
//
// To receive alerts in memory, set `OutputFacts::on_alert`. It gets each as an EVE record with the
// default options, whatever else is configured: one call at a time, in the one total order, on the
// thread that writes.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "order/merge.h"
#include "output/pcap_planner.h"
#include "output/settings.h"
#include "output/sinks/backlog.h"
#include "output/stats_record.h"

namespace hornbill {

// Is asked once for each log of a rehearsal who is to get its lines.
using Onlooker = std::function<LineReceiver(const LogDestination&)>;

// Owns the logs, and may be called from any thread.
class LogWriter {
public:
    // Throws an Error for a log that cannot be opened, as far as that can be told without touching
    // it. The log directory may be yet to be made. The constructors begin with this.
    static void check(const OutputSettings& settings, bool is_live);

    // For a capture: writing waits for the disk or the reader, and every method throws an Error
    // that names a log which cannot be written.
    explicit LogWriter(const OutputSettings& settings, std::size_t workers = 1);
    // For a rehearsal: it does all the work and touches no log.
    LogWriter(const OutputSettings& settings, const Onlooker& onlooker);
    // For a live sensor: writing only adds to the backlog, and trouble with a log is a warning.
    LogWriter(const OutputSettings& settings, std::size_t workers,
              const Backlog::Preparation& prepare, Messages& log);

    // Merges what the workers have written for one batch.
    void write(std::span<const EventBuffer> workers);
    void write(const StatsReport& report);
    // After another program has rotated the files. It takes effect before the next write.
    void reopen();
    void close();
    void report(Stats& stats) const;

    // Null for a capture.
    Backlog* backlog() { return backlog_ ? &*backlog_ : nullptr; }

private:
    void open(bool is_live, std::size_t workers);
    void write_lane(std::span<const EventBuffer> workers, std::size_t lane);
    void deliver(std::size_t lane, Bytes records);

    const OutputSettings& settings_;
    std::vector<std::shared_ptr<LogSink>> sinks_;  // by lane; a rehearsal lacks some or all
    std::optional<Backlog> backlog_;
    std::atomic<bool> must_reopen_{false};
    std::mutex mutex_;
    Merge merge_;
    std::optional<PcapPlanner> pcap_planner_;
    ByteBuffer merged_, prefixed_;
};

}  // namespace hornbill
