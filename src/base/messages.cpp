#include "base/messages.h"

#include <array>

#include "base/text.h"

namespace hornbill {

std::string_view name_of(Severity severity) {
    constexpr std::array<std::string_view, 5> names{"Error", "Warning", "Notice", "Info", "Debug"};
    return names[static_cast<std::size_t>(severity)];
}

void Messages::listen(Severity level, Listener listener) {
    const std::scoped_lock lock{mutex_};
    listeners_.emplace_back(level, std::move(listener));
}

void Messages::replace_listeners(Listeners listeners) {
    const std::scoped_lock lock{mutex_};
    listeners_ = std::move(listeners);
}

void Messages::say(Severity severity, std::string_view message) {
    const std::string line = printable(message);
    const std::scoped_lock lock{mutex_};
    for (const auto& [level, listener] : listeners_)
        if (severity <= level) listener(severity, line);
}

}  // namespace hornbill
