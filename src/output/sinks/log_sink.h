#pragma once

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "base/stats.h"

namespace hornbill {

// A failure that does not cost all that was offered: the first `used` bytes are dealt with, `lost`
// of their records are gone, and the rest may be offered again.
struct Setback : Error {
    Setback(const Error& cause, std::size_t used_bytes, std::uint64_t lost_records)
        : Error{cause}, used{used_bytes}, lost{lost_records} {}

    std::size_t used;
    std::uint64_t lost;
};

inline void report_lost_records(Stats& stats, std::string_view log, std::uint64_t count) {
    stats.add("unseen.lost_records", count);
    if (count > 0) stats.add("unseen.lost_records_by_log.*", log, count);
}

// Where a log's bytes leave the process. Every method throws an Error that names it.
class LogSink {
public:
    virtual ~LogSink() = default;

    // Returns the size of the whole records that it took, which is 0 if a reader is not ready. The
    // next offer must begin with the rest, except after an Error that is no Setback.
    virtual std::size_t offer(Bytes records) = 0;
    // After another program has rotated the file. If it fails, the old one stays in use.
    virtual void reopen() {}
    virtual void close() {}
    // From any thread.
    virtual void report(Stats& /*stats*/) const {}

    // From any thread: these will not be offered, or not again. Returns how many they are.
    virtual std::uint64_t give_up(Bytes records) {
        return static_cast<std::uint64_t>(std::ranges::count(records, '\n'));
    }
};

}  // namespace hornbill
