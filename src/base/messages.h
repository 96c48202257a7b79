#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hornbill {

enum class Severity : std::uint8_t { error, warning, notice, info, debug };

std::string_view name_of(Severity severity);

// The statement in a file that a message is about.
struct Citation {
    std::string_view path;
    std::size_t line;
    std::string_view statement;
    bool is_rule;
    std::span<const std::string> excerpt{};  // printable lines that point at the fault
};

struct Remark {
    // As people read it. Whatever they quote, these are printable.
    std::vector<std::string> lines() const;

    Severity severity;
    std::string text;  // printable
    const Citation* about;
};

// Messages for the user, from any thread.
class Messages {
public:
    using Listener = std::function<void(const Remark&)>;
    using LineListener = std::function<void(Severity, std::string_view)>;
    using Listeners = std::vector<std::pair<Severity, Listener>>;

    static Listener line_by_line(LineListener listener);

    // The listener hears messages as severe as `level`, or more.
    void listen(Severity level, LineListener listener);
    void replace_listeners(Listeners listeners);

    void say(Severity severity, std::string_view message, const Citation* about = nullptr);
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
    std::mutex mutex_;
    Listeners listeners_;
};

}  // namespace hornbill
