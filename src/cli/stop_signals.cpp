#include "cli/stop_signals.h"

#include <pthread.h>

#include <cstdlib>

namespace hornbill {

StopSignals::StopSignals(std::function<void()> stop) {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    listener_ = std::jthread{[this, on_signal = std::move(stop)](const std::stop_token& dismissed) {
        int signal = 0;
        for (bool again = false; sigwait(&signals_, &signal) == 0 && !dismissed.stop_requested();
             again = true) {
            if (again) std::_Exit(128 + signal);
            on_signal();
        }
    }};
}

StopSignals::~StopSignals() {
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGINT);
}

}  // namespace hornbill
