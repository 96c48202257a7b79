#pragma once

#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <vector>

#include "base/messages.h"
#include "output/reminder.h"
#include "output/sinks/log_queue.h"

namespace hornbill {

// What a live sensor has logged and not yet written: a queue for each log, and the watch over them.
class Backlog {
public:
    struct Outlet {
        std::shared_ptr<LogSink> sink;
        std::string name;   // for messages
        std::string label;  // for counters
    };
    // The thread of each outlet calls it first.
    using Preparation = std::function<void(std::size_t outlet)>;

    Backlog(const std::vector<Outlet>& outlets, std::size_t capacity, const Preparation& prepare,
            Messages& log);

    // These are for any thread.
    void add(std::size_t outlet, Bytes records) { logs_[outlet].queue.add(records); }
    void reopen();
    void report(Stats& stats) const;
    // Messages may wait for a console or a disk too, so a busy thread leaves its warnings to the
    // one that keeps watch. They replace any that it has not got to.
    void defer(std::function<void()> warn);
    // Near the end of a run: waits until what has been added is written or counted as lost.
    void drain();
    // Nothing more will be added.
    void end() { end_.set_value(); }

    // For one thread: waits for a second, and warns of what has gone wrong meanwhile. After the
    // end it closes the logs and returns false.
    bool keep_watch();

private:
    struct Log {
        Log(const Outlet& outlet, std::size_t capacity, const std::function<void()>& prepare)
            : queue{outlet.sink, outlet.name, capacity, prepare}, label{outlet.label} {}

        LogQueue queue;
        std::string label;
        Reminder of_loss{std::chrono::minutes{1}}, of_delay{std::chrono::minutes{1}};
    };

    std::deque<Log> logs_;
    Messages& log_;
    std::mutex mutex_;
    std::function<void()> deferred_;
    std::promise<void> end_;
    std::future<void> ended_ = end_.get_future();
};

}  // namespace hornbill
