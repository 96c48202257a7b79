#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "config/setting.h"

namespace hornbill {

// `rotate-interval`
struct Rotation {
    // When a file that is opened now gives way to the next.
    Time due_after(Time now) const;

    Seconds period;
    bool on_the_clock;  // at each full minute, hour or day, rather than counted from the opening
};

// Where an output's lines go: its `filetype`, and the options of that.
struct LogDestination {
    enum class Kind : std::uint8_t { file, unix_stream, unix_datagram, syslog };

    static bool is_supported(const Setting& output);

    LogDestination(const Setting& output, std::string log_directory, std::string_view usual_name);

    // Outputs with one destination share it, under the options of the first.
    bool is_same_as(const LogDestination& other) const;
    // With the conversions of `strftime` in the file name filled in.
    std::string path_at(Time time) const;

    Kind kind;
    std::string directory, name;
    std::string path;    // those two joined, or "syslog"
    std::string prefix;  // for each line
    bool append;
    std::optional<unsigned> permissions;
    std::optional<Rotation> rotation;
    std::string identity;
    int syslog_priority = 0;  // facility and level
};

// A `facility` setting, as syslog numbers it.
int syslog_facility(const Setting& facility, int fallback);

}  // namespace hornbill
