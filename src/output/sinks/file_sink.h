#pragma once

#include <optional>
#include <string>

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

struct LogFile {
    static LogFile read(const Setting& entry, const std::string& directory,
                        const std::string& name);

    // With the conversions of `strftime` in the name filled in.
    std::string path_at(Time time) const;

    std::string directory, name;
    std::string path;  // those two joined
    bool append;
    std::optional<unsigned> permissions;
    std::optional<Rotation> rotation;
};

// Throws an Error unless files can be made in it, once it has been made itself.
void check_directory(const std::string& path);

}  // namespace hornbill
