#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "output/event_buffer.h"
#include "output/settings.h"
#include "output/sinks/backlog.h"
#include "output/stats_record.h"

namespace hornbill {

// Owns the logs, and may be called from any thread.
class LogWriter {
public:
    // For a rehearsal, `nowhere` does all the work and touches no log.
    enum class Destination : std::uint8_t { logs, nowhere };

    // For a capture: writing waits for the disk or the reader, and every method throws an Error
    // that names a log which cannot be written.
    explicit LogWriter(const OutputSettings& settings, Destination destination = Destination::logs);
    // For a live sensor: writing only adds to the backlog, and trouble with a log is a warning.
    LogWriter(const OutputSettings& settings, Messages& log);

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
    struct Head {
        const EventBuffer::Lane* lane;
        std::size_t next = 0;

        Position position() const { return lane->stretches[next].position; }
    };

    void open(bool must_connect);
    void merge(std::size_t lane);
    void deliver(std::size_t lane, Bytes records);

    const OutputSettings& settings_;
    std::vector<std::unique_ptr<LogSink>> sinks_;  // by lane; none for a rehearsal
    std::optional<Backlog> backlog_;
    std::atomic<bool> must_reopen_{false};
    std::mutex mutex_;
    std::vector<Head> heads_;
    ByteBuffer merged_, prefixed_;
};

}  // namespace hornbill
