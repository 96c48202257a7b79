// How far a rule got on one packet, frame or transaction.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "commands/explain/outline.h"
#include "detect/match_observer.h"

namespace hornbill::explain {

// Bytes of a buffer, from one index up to another.
struct Stretch {
    bool empty() const { return from >= to; }

    std::size_t from = 0, to = 0;
};

// The farthest that a list of steps has got in a buffer.
struct Sighting {
    struct Trace {
        Stretch searched{}, matched{};
        std::size_t cursor = 0;
        std::optional<std::uint64_t> number{}, operand{};
    };

    bool is_seen() const { return !steps.empty(); }
    std::size_t passed() const { return steps.size() - 1; }

    std::string bytes;
    std::uint64_t offset = 0;  // of the bytes, in a body or a frame
    std::vector<Trace> steps;  // those that passed, and then the one that did not, or the end mark
    Stretch likeness;          // the longest start of a missing content, in any case and place
};

// Follows the matcher through one list of steps, as it goes back and forth and from one instance of
// the buffer to the next.
class Trail {
public:
    void follow(const MatchObserver::Arrival& arrival, const Steps& steps, std::size_t index);
    Sighting take() { return std::exchange(best_, {}); }

private:
    std::vector<Sighting::Trace> path_;
    std::size_t deepest_ = 0;  // in this instance
    Sighting best_;
};

// Where in the capture something happened.
struct Scene {
    explicit Scene(const PacketContext& context);

    Endpoints ends;
    std::uint64_t flow;    // its id, or 0 without one
    std::uint64_t packet;  // its number, or 0 for one that the engine made up
    Time time;
    ProtocolId protocol;
    Direction direction;
    bool established, has_payload, payload_hidden, is_decrypted;
    std::optional<std::uint64_t> transaction;
};

// The values that a failed test has compared.
struct Reading {
    static constexpr std::size_t most_values = 8;

    // Without repeats. Of many there are the first ones and the last, after "...".
    static void add(std::vector<std::string>& kept, const std::string& value);

    std::vector<std::string> values;
    std::vector<std::string> in_flow;  // these, and those of its other attempts, as they came
};

struct Attempt {
    enum class Status : std::uint8_t { passed, failed, not_reached };
    // Greater is closer to a match.
    struct Rank {
        auto operator<=>(const Rank&) const = default;

        bool found_all_content = false;
        std::size_t passed = 0;
        bool was_tried = false;
        std::size_t values_seen = 0, buffers_seen = 0, likeness = 0;
        bool has_protocol = false, has_payload = false;
    };

    // Gives the conditions after those of the packet their status, from the sightings.
    void grade(const Outline& outline, std::size_t checks_passed, bool reached_end);
    // Keeps what a test has told its witness.
    void note_values(std::size_t condition, const std::vector<std::string>& values);
    // These take over the values of an attempt that came no closer, if it was on the same flow.
    void note_earlier(const Attempt& earlier);
    void note_later(const Attempt& later);
    Rank rank(const Outline& outline) const;
    // The first condition that has not passed; or their number.
    std::size_t obstacle() const;

    Scene scene;
    bool swapped;                       // the rule's header was
    std::vector<Status> statuses{};     // by condition
    std::vector<Reading> readings{};    // likewise
    std::vector<Sighting> sightings{};  // by buffer; none if the rule was not tried
    bool was_tried = false;
};

}  // namespace hornbill::explain
