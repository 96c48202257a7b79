#include "base/messages.h"

#include <array>

#include "base/text.h"

namespace hornbill {

std::string_view name_of(Severity severity) {
    constexpr std::array<std::string_view, 5> names{"Error", "Warning", "Notice", "Info", "Debug"};
    return names[static_cast<std::size_t>(severity)];
}

std::vector<std::string> Remark::lines() const {
    if (about == nullptr) return {text};
    std::vector<std::string> all{
        fmt::format("{}:{}: {}", printable(about->path), about->line, text)};
    for (const std::string& line : about->excerpt) all.push_back("  " + line);
    return all;
}

Messages::Listener Messages::line_by_line(LineListener listener) {
    return [listener = std::move(listener)](const Remark& remark) {
        for (const std::string& line : remark.lines()) listener(remark.severity, line);
    };
}

void Messages::listen(Severity level, LineListener listener) {
    const std::scoped_lock lock{mutex_};
    listeners_.emplace_back(level, line_by_line(std::move(listener)));
}

void Messages::replace_listeners(Listeners listeners) {
    const std::scoped_lock lock{mutex_};
    listeners_ = std::move(listeners);
}

void Messages::say(Severity severity, std::string_view message, const Citation* about) {
    const Remark remark{severity, printable(message), about};
    const std::scoped_lock lock{mutex_};
    for (const auto& [level, listener] : listeners_)
        if (severity <= level) listener(remark);
}

}  // namespace hornbill
