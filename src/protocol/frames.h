#pragma once

#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "base/direction.h"
#include "base/named.h"
#include "base/pool.h"
#include "protocol/limits.h"

namespace hornbill {

// A bit for each of a protocol's `frames`.
using FrameTypes = std::uint32_t;

// A named stretch of a stream or datagram, such as one message or its header.
struct Frame {
    // One that has not ended is inspected and logged when so many bytes of it have come.
    static constexpr std::uint64_t window = 2500;

    std::uint64_t id;  // counts from 1 in each direction
    std::uint64_t offset;
    std::optional<std::uint64_t> size;
    std::optional<std::uint64_t> transaction;
    std::uint8_t type;

    // The engine's notes.
    std::uint64_t inspected = 0;  // bytes
    bool logged = false;

    bool ends_by(std::uint64_t position) const { return size && offset + *size <= position; }
};

// The frames that a parser has marked and the engine has not yet freed. Each call is about the
// direction being parsed, and its `Bytes` must be a part of those being parsed. For a type that no
// rule or log wants it costs one test.
class Frames {
public:
    using TransactionId = std::optional<std::uint64_t>;

    Frames(Memory& memory, LimitsHit& limits_hit)
        : marked{PoolVector<Frame>{&memory}, PoolVector<Frame>{&memory}}, limits_hit_{limits_hit} {}

    // Beyond this many in a direction, the oldest is forgotten.
    static constexpr std::size_t most_frames = 256;

    // A frame that is all there.
    template <const auto& names>
    void mark(Named<names> type, Bytes whole, TransactionId transaction = {}) {
        begin(type, whole, whole.size(), transaction);
    }
    // A frame that starts where `from` does. Without a size it lasts until `end`.
    template <const auto& names>
    void begin(Named<names> type, Bytes from, std::optional<std::uint64_t> size,
               TransactionId transaction = {}) {
        static_assert(names.size() < 32);
        if (wants(type.index())) add(type.index(), offset_of(from), size, transaction);
    }
    // The latest frame of this type ends where `rest` starts.
    template <const auto& names>
    void end(Named<names> type, Bytes rest) {
        if (Frame* frame = latest(type.index()); frame != nullptr && !frame->size)
            frame->size = offset_of(rest) - frame->offset;
    }
    // The latest frame of this type belongs to a transaction.
    template <const auto& names>
    void assign(Named<names> type, std::uint64_t transaction) {
        if (Frame* frame = latest(type.index())) frame->transaction = transaction;
    }

    // The rest is the engine's. It aims before each call of the parser.
    void aim(Direction direction, Bytes bytes, std::uint64_t offset) {
        direction_ = direction;
        bytes_ = bytes;
        offset_ = offset;
    }
    bool wants(std::size_t type) const { return (wanted >> type & 1U) != 0; }
    // Marking the same bytes again, as when a parser is offered them anew, changes nothing.
    void add(std::size_t type, std::uint64_t offset, std::optional<std::uint64_t> size,
             TransactionId transaction);

    PerDirection<PoolVector<Frame>> marked;
    FrameTypes wanted = 0;

private:
    std::uint64_t offset_of(Bytes part) const {
        return offset_ + static_cast<std::uint64_t>(part.data() - bytes_.data());
    }
    Frame* latest(std::size_t type);

    LimitsHit& limits_hit_;
    PerDirection<std::uint64_t> count_;
    Bytes bytes_;
    std::uint64_t offset_ = 0;
    Direction direction_ = Direction::to_server;
};

}  // namespace hornbill
