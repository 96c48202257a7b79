#pragma once

#include <algorithm>

#include "base/bytes.h"
#include "base/stats.h"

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

}  // namespace hornbill
