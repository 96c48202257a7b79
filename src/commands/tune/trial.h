#pragma once

#include <chrono>

#include "capture/file/file_source.h"
#include "commands/tune/scores.h"
#include "detect/ruleset.h"
#include "threads/machine.h"
#include "worker/settings.h"

namespace hornbill {

// How much of the capture a trial reads. It ends with the block that reaches either bound.
struct Portion {
    std::uint64_t packets = UINT64_MAX;
    std::chrono::duration<double> time = std::chrono::hours{24};
};

// Runs the whole engine on the start of a capture, and throws the formatted events away.
class Trials {
public:
    Trials(const Settings& settings, std::shared_ptr<const Ruleset> rules, const Machine& machine,
           FileSourceOptions capture)
        : settings_{settings},
          rules_{std::move(rules)},
          machine_{machine},
          capture_{std::move(capture)} {}

    // Reads the portion into the page cache, without inspecting it. Returns its number of packets.
    std::uint64_t warm_up(const Portion& portion, Messages& messages) const;

    // Each runs in a process of its own, so that all start with the same datasets and the same
    // heap. Throws an Error if it fails, or cannot have its threads placed as planned.
    Timing run(const Layout& layout, const Portion& portion) const;

private:
    Timing run_here(const Layout& layout, const Portion& portion) const;

    const Settings& settings_;
    std::shared_ptr<const Ruleset> rules_;
    const Machine& machine_;
    FileSourceOptions capture_;
};

}  // namespace hornbill
