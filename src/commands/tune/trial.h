#pragma once

#include <chrono>
#include <deque>
#include <functional>

#include "capture/file/file_source.h"
#include "commands/tune/scores.h"
#include "detect/ruleset.h"
#include "threads/machine.h"
#include "worker/settings.h"

namespace hornbill {

// How much of the capture is read. It ends with the block that reaches either bound.
struct Portion {
    std::uint64_t packets = UINT64_MAX;
    std::chrono::duration<double> time = std::chrono::hours{24};
};

// Runs the whole engine on the start of a capture, and throws the formatted events away. Each run
// has a process of its own, so that all start with the same datasets and the same heap, and throws
// an Error if it fails or cannot have its threads pinned as planned.
class Trials {
public:
    Trials(const Settings& settings, std::shared_ptr<const Ruleset> rules, const Machine& machine,
           FileSourceOptions capture)
        : settings_{settings},
          rules_{std::move(rules)},
          machine_{machine},
          capture_{std::move(capture)} {}

    // From the file, on so many unpinned workers, and with the memory caps out of the way.
    Timing explore(std::size_t workers, const Portion& portion) const;
    // Inspects nothing.
    void read(const Portion& portion, Messages& messages,
              const std::function<void(const CapturedPacket&)>& take) const;

    // Chooses the packets of `run`, and brings them into the page cache; or for a sensor into
    // memory, which may hold fewer. Returns their number, and their mean size on the wire.
    std::pair<std::uint64_t, double> warm_up(std::uint64_t packets, bool for_sensor);
    Timing run(const Contender& contender, bool can_pin) const;

private:
    struct Plan {
        Layout layout;
        Portion portion;
        bool replays = false, lifts_caps = false;
        std::optional<std::size_t> projected_cores{};
    };

    Timing run_apart(const Plan& plan) const;
    Timing run_here(const Plan& plan) const;

    const Settings& settings_;
    std::shared_ptr<const Ruleset> rules_;
    const Machine& machine_;
    FileSourceOptions capture_;
    Portion portion_;
    std::deque<Block> recording_;
};

}  // namespace hornbill
