#include "service/signals.h"

#include <pthread.h>

#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace hornbill {
namespace {

sigset_t block() {
    sigset_t signals{};
    sigemptyset(&signals);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR2}) sigaddset(&signals, signal);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    return signals;
}

}  // namespace

void Signals::hold() { block(); }

Signals::Signals(const std::function<void()>& prepare, Handlers handlers) try
    : handlers_{std::move(handlers)},
      signals_{block()},
      listener_{[this, &prepare](const std::stop_token& dismissed) {
          prepare();
          prepared_.count_down();
          listen(dismissed);
      }} {
    prepared_.wait();
} catch (const std::system_error& error) {
    throw Error{"cannot start the thread that waits for signals: {}", error.code().message()};
}

Signals::~Signals() {
    listener_.request_stop();
    pthread_kill(listener_.native_handle(), SIGINT);
}

void Signals::listen(const std::stop_token& dismissed) const {
    bool is_stopping = false;
    for (int signal = 0; sigwait(&signals_, &signal) == 0 && !dismissed.stop_requested();) {
        if (signal == SIGHUP) {
            handlers_.reopen();
        } else if (signal == SIGUSR2) {
            handlers_.reload();
        } else if (std::exchange(is_stopping, true)) {
            std::_Exit(128 + signal);
        } else {
            handlers_.stop();
        }
    }
}

}  // namespace hornbill
