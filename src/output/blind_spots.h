#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/messages.h"
#include "base/stats.h"
#include "output/reminder.h"

namespace hornbill {

// Warns of each counter that says that something was not inspected or logged.
class BlindSpots {
public:
    // The cure for the kernel's drops depends on the way of capturing.
    explicit BlindSpots(Messages& messages, std::string_view cure_for_drops = {})
        : messages_{messages}, cure_for_drops_{cure_for_drops} {}

    // For a running sensor: each when it is first hit, and again as long as it grows. For any
    // thread.
    void warn_of_new(const Stats& stats, Reminder::Clock::time_point now = Reminder::Clock::now());
    // At the end, with the totals.
    void warn_of_all(const Stats& stats);

private:
    struct Known {
        std::uint64_t total = 0;  // at the last warning
        Reminder reminder{std::chrono::seconds{4}};
    };

    Messages& messages_;
    std::string_view cure_for_drops_;
    std::mutex mutex_;
    std::map<const CounterRow*, Known> known_;
};

}  // namespace hornbill
