#include "base/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

namespace hornbill {
namespace {

std::string_view environment_value(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

}  // namespace

Terminal::Terminal(std::FILE* stream)
    : descriptor_{fileno(stream)},
      is_there_{isatty(descriptor_) == 1},
      redraws_{is_there_ && environment_value("TERM") != "dumb"},
      has_colour_{redraws_ && environment_value("NO_COLOR").empty()} {}

std::size_t Terminal::width() const {
    winsize size{};
    return ioctl(descriptor_, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string Terminal::styled(Style style, std::string_view text) const {
    if (!has_colour_) return std::string{text};
    return fmt::format("\033[{}m{}\033[0m", static_cast<int>(style), text);
}

}  // namespace hornbill
