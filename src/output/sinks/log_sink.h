#pragma once

#include <algorithm>
#include <memory>

#include "base/bytes.h"
#include "base/stats.h"
#include "output/log_destination.h"

namespace hornbill {

// Where a log's bytes leave the process. Every method throws an Error that names it.
class LogSink {
public:
    virtual ~LogSink() = default;

    // Returns how many bytes it took, which is none if a reader is not ready. The next offer must
    // begin with the rest; or, after an Error, with a whole record.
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

// A socket without a reader is an Error here only if it `must_connect`; otherwise each offer
// tries again. The destination must outlive the sink.
std::unique_ptr<LogSink> open_sink(const LogDestination& destination, bool must_connect);

}  // namespace hornbill
