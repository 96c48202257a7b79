#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/byte_buffer.h"
#include "base/messages.h"
#include "output/sinks/log_sink.h"

namespace hornbill {

// What a live sensor has logged and not yet written. Adding to it never waits for a disk or a
// reader: records for which there is no room, or whose sink fails, are lost and counted.
class Backlog {
public:
    struct Outlet {
        LogSink* sink;
        std::string name;
    };

    // Up to `capacity` bytes wait for each outlet, besides those that are being written.
    Backlog(const std::vector<Outlet>& outlets, std::size_t capacity, Messages& log);

    // These are for any thread.
    void add(std::size_t outlet, Bytes records);
    void reopen();
    // Nothing more will be added.
    void end();
    std::uint64_t lost() const { return lost_; }

    // For the one thread that writes: waits for something to do, and does some of it. Returns false
    // after the end, once all is written or a reader has used up its grace.
    bool work_off();

private:
    using Clock = std::chrono::steady_clock;

    struct Queue {
        Outlet outlet;
        ByteBuffer waiting{};
        bool has_overflowed = false;

        // The writing thread's.
        ByteBuffer taken{};
        Bytes unsent{};
        std::optional<Clock::time_point> warned_at{};
    };

    void send(Queue& queue);
    void warn(Queue& queue, std::string_view problem);

    std::vector<Queue> queues_;
    std::size_t capacity_;
    Messages& log_;
    std::atomic<std::uint64_t> lost_{0};

    std::mutex mutex_;
    std::condition_variable changed_;
    bool must_reopen_ = false;
    std::optional<Clock::time_point> ended_at_;
};

}  // namespace hornbill
