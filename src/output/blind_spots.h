#pragma once

#include <mutex>
#include <set>
#include <string>

#include "base/messages.h"
#include "base/stats.h"

namespace hornbill {

// Warns of each counter that says that something was not inspected or logged.
class BlindSpots {
public:
    // The cure for the kernel's drops depends on the way of capturing.
    explicit BlindSpots(Messages& messages, std::string_view cure_for_drops = {})
        : messages_{messages}, cure_for_drops_{cure_for_drops} {}

    // For a running sensor: each once, when it is first hit. For any thread.
    void warn_of_new(const Stats& stats);
    // At the end, with the totals.
    void warn_of_all(const Stats& stats);

private:
    Messages& messages_;
    std::string_view cure_for_drops_;
    std::mutex mutex_;
    std::set<const CounterRow*> known_;
};

}  // namespace hornbill
