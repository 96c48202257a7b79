#pragma once

#include <span>
#include <vector>

#include "base/file.h"
#include "output/event_buffer.h"
#include "output/settings.h"
#include "output/stats_record.h"

namespace hornbill {

// Owns the log files. Every method throws an Error that names a file which cannot be written.
class LogWriter {
public:
    // For a rehearsal, `nowhere` does all the work and touches no log.
    enum class Destination : std::uint8_t { logs, nowhere };

    explicit LogWriter(const OutputSettings& settings, Destination destination = Destination::logs);

    // Merges what the workers have written for one batch.
    void write(std::span<const EventBuffer> workers);
    void write(const StatsReport& report);
    void close();

private:
    void merge(std::size_t log);

    struct Head {
        const EventBuffer::Lane* lane;
        std::size_t next = 0;

        Position position() const { return lane->stretches[next].position; }
    };

    const OutputSettings& settings_;
    std::vector<OpenFile> files_;
    std::vector<Head> heads_;
    ByteBuffer merged_;
};

}  // namespace hornbill
