#pragma once

#include <algorithm>
#include <cstdint>

#include "protocol/parser.h"

namespace hornbill {

// For a stream of messages whose first bytes tell their size. It hands over whole messages, passes
// over those that are too large or have a gap, and finds its place again after a longer gap.
class FramedParser : public Parser {
public:
    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override;
    bool skip_gap(Conversation& conversation, Direction direction, std::uint64_t size) final;

protected:
    // What the first bytes say of a message.
    struct Extent {
        enum class Kind : std::uint8_t { unknown, invalid, known };

        // It takes this many bytes to tell.
        static Extent needs(std::size_t bytes) { return {Kind::unknown, bytes, 0}; }
        static Extent invalid() { return {Kind::invalid, 0, 0}; }
        static Extent of(std::uint64_t size) { return {Kind::known, size, size}; }
        // Only the first `head` bytes go to `read_message`. The rest go to `read_tail` as they
        // come, without being buffered: for file content, and for what is too large to be worth
        // reading.
        static Extent with_tail(std::uint64_t head, std::uint64_t size) {
            return {Kind::known, std::min(head, size), size};
        }

        Kind kind;
        std::uint64_t head, size;
    };

    // A datagram must hold whole messages.
    explicit FramedParser(Transport transport) : transport_{transport} {}

    // It is called again and again until the message's head is there. It may mark frames.
    virtual Extent measure(Conversation& conversation, Direction direction, Bytes bytes) = 0;
    // Returns false for a fault that ends parsing.
    virtual bool read_message(Conversation& conversation, Direction direction, Bytes head) = 0;
    virtual void read_tail(Conversation& /*conversation*/, Direction /*direction*/, Bytes /*part*/,
                           bool /*is_last*/) {}
    // A gap has taken `from_tail` bytes of the tail, which may be none. With `tail_ended`, no more
    // of that will come.
    virtual void note_gap(Conversation& /*conversation*/, Direction /*direction*/,
                          std::uint64_t /*from_tail*/, bool /*tail_ended*/) {}
    // After a gap: the offset of the first thing that looks like a message, or `bytes.size()`.
    // Unless overridden, only the very front is tried, with `measure`.
    virtual std::size_t find_start(Conversation& conversation, Direction direction, Bytes bytes);
    // How many bytes `find_start` needs to see of a message, if it searches. The last few that it
    // was given are then kept, so that it finds a start that is split between two segments.
    virtual std::size_t start_size() const { return 0; }

    // If it only tries the front: how many bytes to wait for.
    virtual std::size_t front_size() const { return 0; }

    // For a capture that begins in mid-flow.
    void lose_place(Direction direction) { sides_[direction] = {.lost = true}; }
    bool has_lost_place(Direction direction) const { return sides_[direction].lost; }
    Transport transport() const { return transport_; }

private:
    struct Side {
        std::uint64_t awaited = 0;     // the size of the message whose head is not all there
        std::uint64_t tail = 0;        // still to come
        bool tail_is_damaged = false;  // its head had a gap
        bool lost = false;
    };

    Parsed parse_messages(Conversation& conversation, Direction direction, Bytes bytes);

    Transport transport_;
    PerDirection<Side> sides_;
};

}  // namespace hornbill
