#pragma once

#include <csignal>
#include <functional>
#include <latch>
#include <thread>

namespace hornbill {

// While it lives, a thread waits for signals and calls their handlers, which must not throw. It
// must be made before any other thread, unless `hold` has been called.
class Signals {
public:
    struct Handlers {
        std::function<void()> stop;    // SIGINT and SIGTERM; a second one ends the process
        std::function<void()> reopen;  // SIGHUP
        std::function<void()> reload;  // SIGUSR2
    };

    // Keeps all four waiting, so that none ends a service while it starts.
    static void hold();

    // The thread that listens has called `prepare` when this returns.
    Signals(const std::function<void()>& prepare, Handlers handlers);
    Signals(const Signals&) = delete;
    Signals& operator=(const Signals&) = delete;
    ~Signals();

private:
    void listen(const std::stop_token& dismissed) const;

    Handlers handlers_;
    sigset_t signals_{};
    std::latch prepared_{1};
    std::jthread listener_;
};

}  // namespace hornbill
