// For tests: the closing warnings that some counters lead to, a line each.
#pragma once

#include <string>

#include "output/blind_spots.h"

namespace hornbill {

inline std::string warnings_of(const Stats& stats) {
    std::string text;
    Messages messages;
    messages.listen(Severity::warning, [&](Severity, std::string_view message) {
        text += fmt::format("{}\n", message);
    });
    BlindSpots{messages}.warn_of_all(stats);
    return text;
}

}  // namespace hornbill
