#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/messages.h"
#include "threads/layout.h"
#include "threads/machine.h"

namespace hornbill {

// Brings a layout to life: threads with their names, CPUs and priorities.
class ThreadGroup {
public:
    ThreadGroup(const Machine& machine, Layout layout, Messages& messages)
        : machine_{machine}, layout_{std::move(layout)}, messages_{messages} {}

    const Layout& layout() const { return layout_; }

    // The calling thread becomes the planned one. What the system refuses is a warning when the
    // group starts, and leaves the thread unpinned.
    void take_place(const ThreadPlan& plan);

    // Calls `job` in a new thread for each of the layout's but those of management, with its
    // position in the layout, and waits for them. If one cannot be started, no job is, and this
    // throws an Error. The caller becomes the main thread, and calls `on_start` before any job
    // begins.
    void run(const std::function<void(std::size_t)>& job,
             const std::function<void()>& on_start = {});

private:
    void report_start();

    const Machine& machine_;
    Layout layout_;
    Messages& messages_;
    std::mutex mutex_;
    std::map<std::string, std::vector<std::string>> refusals_;  // the threads, by reason
};

}  // namespace hornbill
