#pragma once

#include <chrono>
#include <optional>

#include "base/terminal.h"
#include "capture/file/file_source.h"

namespace hornbill {

// A line on the terminal that says how far the reading has got. The cursor stays at its start, so
// that any message can erase it.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { erase(); }

    void show(const ReadProgress& progress);
    void erase();

private:
    using Clock = std::chrono::steady_clock;

    Terminal terminal_{stderr};
    std::optional<Clock::time_point> started_;
    Clock::time_point next_drawing_;
};

}  // namespace hornbill
