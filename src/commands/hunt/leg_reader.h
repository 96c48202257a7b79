#pragma once

#include <functional>
#include <map>
#include <queue>

#include "commands/hunt/plan.h"

namespace hornbill::hunt {

// Reads legs that follow each other. Throws an Error if a file is not as it was surveyed.
class LegReader {
public:
    struct Packet {
        const CapturedPacket* captured;
        std::uint64_t number;  // in the whole hunt
        std::uint32_t file, frame;
    };

    // It is asked before each leg, and the first no is the end.
    using Wish = std::function<bool(const Leg&)>;

    LegReader(const Manifest& manifest, const Plan& plan, std::span<const Leg> legs,
              Wish wants = {});

    // Some more, which last until the next call. None at the end.
    std::span<const Packet> next();

private:
    struct Tap {
        std::size_t file;
        std::unique_ptr<Source> source;
        Block block{};
        std::size_t at = 0;                 // in the block
        std::uint64_t packet = 0, end = 0;  // in the file: the next, and the end of its part
        std::uint64_t checksum = 0;
    };
    using Head = std::pair<Time, std::size_t>;  // with the file

    void start(const Leg& leg);
    Tap& tap_of(std::size_t file);
    const CapturedPacket& peek(Tap& tap) const;
    void pass(Tap& tap) const;
    void queue(Tap& tap, Time order);
    [[noreturn]] void refuse_change(std::size_t file) const;

    const Manifest& manifest_;
    const Plan& plan_;
    Wish wants_;
    std::span<const Leg> legs_;  // that are yet to be started
    Messages unheard_;           // the survey has told of any damage
    std::map<std::size_t, Tap> taps_;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
    std::optional<Head> spent_;  // its block must last, and is filled again at the next call
    std::uint64_t number_ = 0;
    std::vector<Packet> packets_;
};

// Gives them to an engine.
class LegSource final : public Source {
public:
    // Each may be missing.
    struct Parts {
        std::string secrets{};  // all that the engine is to know, besides its key logs
        LegReader::Wish wants{};
        std::function<void(const LegReader::Packet&)> on_packet{};
    };

    LegSource(const Manifest& manifest, const Plan& plan, std::span<const Leg> legs, Parts parts)
        : manifest_{manifest},
          parts_{std::move(parts)},
          reader_{manifest, plan, legs, parts_.wants} {}

    bool fill(Block& block) override;

private:
    const Manifest& manifest_;
    Parts parts_;
    LegReader reader_;
};

}  // namespace hornbill::hunt
