#pragma once

#include <csignal>
#include <functional>
#include <latch>
#include <thread>

namespace hornbill {

// While it lives, SIGINT or SIGTERM calls `stop`, and a second one ends the process. It must be
// made before any other thread.
class StopSignals {
public:
    // The thread that listens has called `prepare` when this returns.
    StopSignals(const std::function<void()>& prepare, std::function<void()> stop);
    StopSignals(const StopSignals&) = delete;
    StopSignals& operator=(const StopSignals&) = delete;
    ~StopSignals();

private:
    sigset_t signals_{};
    std::latch prepared_{1};
    std::jthread listener_;
};

}  // namespace hornbill
