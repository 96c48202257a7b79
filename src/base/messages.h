#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

namespace hornbill {

enum class Severity : std::uint8_t { error, warning, notice, info, debug };

std::string_view name_of(Severity severity);

// Messages for the user, from any thread. Whatever it quotes, a message is one printable line.
class Messages {
public:
    using Listener = std::function<void(Severity, std::string_view)>;

    using Listeners = std::vector<std::pair<Severity, Listener>>;

    // The listener hears messages as severe as `level`, or more.
    void listen(Severity level, Listener listener);
    void replace_listeners(Listeners listeners);

    template <typename... Arguments>
    void error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        say(Severity::error, fmt::format(format, std::forward<Arguments>(arguments)...));
    }
    template <typename... Arguments>
    void warning(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        say(Severity::warning, fmt::format(format, std::forward<Arguments>(arguments)...));
    }
    template <typename... Arguments>
    void notice(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        say(Severity::notice, fmt::format(format, std::forward<Arguments>(arguments)...));
    }
    template <typename... Arguments>
    void info(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        say(Severity::info, fmt::format(format, std::forward<Arguments>(arguments)...));
    }

private:
    void say(Severity severity, std::string_view message);

    std::mutex mutex_;
    Listeners listeners_;
};

}  // namespace hornbill
