#include "cli/stop_signals.h"

#include <pthread.h>

#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace hornbill {

StopSignals::StopSignals(const std::function<void()>& prepare, std::function<void()> stop) try {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    listener_ = std::jthread{
        [this, &prepare, on_signal = std::move(stop)](const std::stop_token& dismissed) {
            prepare();
            prepared_.count_down();
            int signal = 0;
            for (bool again = false;
                 sigwait(&signals_, &signal) == 0 && !dismissed.stop_requested(); again = true) {
                if (again) std::_Exit(128 + signal);
                on_signal();
            }
        }};
    prepared_.wait();
} catch (const std::system_error& error) {
    throw Error{"cannot start the thread that waits for signals: {}", error.code().message()};
}

StopSignals::~StopSignals() {
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGINT);
}

}  // namespace hornbill
