#pragma once

#include <chrono>
#include <map>

#include "base/terminal.h"
#include "commands/hunt/hunt.h"

namespace hornbill::hunt {

// How far a step has come. It leaves that in a file, as it may be on another machine.
struct Reading {
    double share = 0;
    std::uint64_t alerts = 0;
};

class Meter {
public:
    Meter(const Hunt& hunt, const Step& step) : hunt_{hunt}, path_{hunt.folder.of(step, "meter")} {}

    // At any rate. Throws an Error if the hunt that started this step has gone.
    void report(double share, std::uint64_t alerts = 0);
    void finish(std::uint64_t alerts = 0) { write({1, alerts}); }

private:
    void write(const Reading& reading) const;

    const Hunt& hunt_;
    std::string path_;
    std::chrono::steady_clock::time_point next_report_;
};

// A line on a terminal, and elsewhere a message now and then.
class Progress {
public:
    explicit Progress(const Hunt& hunt) : hunt_{hunt} {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { erase(); }

    // `left` is all of one kind.
    void show(std::span<const Step> left);
    void erase();

private:
    using Clock = std::chrono::steady_clock;

    std::string describe(std::span<const Step> left, Clock::time_point now);

    const Hunt& hunt_;
    Terminal terminal_{stderr};
    std::optional<Step::Kind> kind_;
    Clock::time_point since_, next_showing_;
    double share_then_ = 0;
    bool is_drawn_ = false;
};

}  // namespace hornbill::hunt
