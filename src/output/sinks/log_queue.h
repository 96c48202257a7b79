#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "output/sinks/log_sink.h"

namespace hornbill {

// What a live sensor has for one log, and the thread that writes it. Only `drain` and `close` wait
// for that thread, and only until their deadline, so a call that never returns stops no other.
// Records for which there is no room, or that the sink fails to take, are lost and counted.
class LogQueue {
public:
    using Clock = std::chrono::steady_clock;

    // What has gone wrong since it was last asked for. Each is empty, or a reason.
    struct Trouble {
        std::string loss, delay, other;
    };

    // Up to `capacity` bytes wait. The thread calls `prepare` before this returns.
    LogQueue(std::shared_ptr<LogSink> sink, std::string name, std::size_t capacity,
             const std::function<void()>& prepare);
    LogQueue(const LogQueue&) = delete;
    LogQueue& operator=(const LogQueue&) = delete;
    ~LogQueue();

    // The rest is for any thread.

    void add(Bytes records);
    void reopen();
    Trouble take_trouble();
    std::uint64_t lost() const;
    std::size_t waiting_bytes() const;

    // The run is ending: from here on, a reader that stalls is given up.
    void hurry();
    // Waits until what has been added is written or lost. At the deadline the log is given up.
    void drain(Clock::time_point deadline);
    // Drains it, and closes the sink.
    void close(Clock::time_point deadline);

private:
    struct State;

    std::shared_ptr<State> state_;  // a thread that is stuck outlives the queue
    std::thread thread_;
};

}  // namespace hornbill
