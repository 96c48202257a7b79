#pragma once

#include <utility>

#include "base/stats.h"
#include "stream/tcp_stream.h"
#include "stream/tcp_tracker.h"

namespace hornbill {

// What all of one worker's sessions share.
struct TcpContext {
    TcpContext(const StreamSettings& stream_settings, std::size_t spare_memory)
        : settings{stream_settings}, stream_memory{spare_memory} {}

    const StreamSettings& settings;
    std::uint64_t room = UINT64_MAX;  // the largest segment that the present session may keep
    Pool stream_memory;
    Counters counters;
};

// A connection's state and both of its streams. It decides when bytes are due for their readers.
class TcpSession {
public:
    struct Delivery {
        std::optional<std::uint64_t> offset;  // of the payload, if it has joined the stream
        // Which streams may have news for the parser.
        bool parse_own = false;
        bool parse_acknowledged = false;
        PerDirection<bool> recovered;  // payload that was refused has joined the stream after all
        bool invalid = false;          // the segment does not fit the connection
    };

    TcpSession(TcpContext& context, Memory& memory);

    // Whether to take the packet at all. Without a session nothing is known of its sender.
    static bool trusts_checksum(const Packet& packet, ChecksumPolicy policy, TcpSender* sender);

    Delivery receive(const Packet& packet, Direction direction, StreamEvents& events);

    // In place of that, for a stream that another connection carries. They return the offset of the
    // bytes if those have joined the stream, and whether any were not yet acknowledged.
    std::optional<std::uint64_t> append(Direction direction, Bytes bytes, StreamEvents& events);
    bool acknowledge_all(Direction direction) {
        const std::uint64_t end = stream(direction).bytes.end();
        return std::exchange(tracker.senders[direction].acked_offset, end) != end;
    }

    bool spoke_last(Direction direction) const { return last_speaker_ == &stream(direction); }
    // At the flow's end: how many segments had payload that is not in the streams.
    std::size_t refused_segments() const;

    // Of `stream_memory`, roughly.
    std::size_t memory_held() const {
        return streams_.to_server.bytes.memory_held() + streams_.to_client.bytes.memory_held() +
               (refusals_ ? refusals_->size : 0);
    }

    // Where the payload belongs in its stream.
    std::int64_t offset_of(const Packet& packet, Direction direction) const;
    // How far the receiver has acknowledged, or the parser may read.
    std::uint64_t acknowledged(Direction direction) const;
    std::uint64_t parse_limit(Direction direction, bool flow_ends) const;

    // What raw rules should see with this packet, whose payload has joined the stream at `offset`.
    void take_raw_chunks(const Packet& packet, Direction direction,
                         std::optional<std::uint64_t> offset, RawChunks& chunks);
    // After each packet. `inspecting` is false once no rule will look at the flow again.
    void release(Direction direction, bool inspecting);
    // Once nothing will read the streams again.
    void discard_streams() {
        for (const Direction direction : both_directions) stream(direction).bytes.clear();
    }

    // In place of `stream.reassembly.depth`, unless that is further. 0 is no limit.
    void deepen(std::uint64_t depth) { depth_ = std::max(depth_, depth == 0 ? UINT64_MAX : depth); }

    void swap_roles() {
        tracker.swap_roles();
        swapped_ = !swapped_;
        if (refusals_) refusals_->swap_roles();
    }
    TcpStream& stream(Direction direction) {
        return streams_[swapped_ ? opposite(direction) : direction];
    }
    const TcpStream& stream(Direction direction) const {
        return streams_[swapped_ ? opposite(direction) : direction];
    }

    TcpTracker tracker;

private:
    // The tracker can only guess what a receiver takes. So the payload that it refuses is held, and
    // what the receiver goes on to acknowledge joins the stream after all.
    struct Refusals {
        struct Segment {
            Direction direction;
            Sequence start;
            ByteBuffer bytes;
        };

        explicit Refusals(Memory& memory) : held{&memory} {}

        void swap_roles() {
            for (Segment& segment : held) segment.direction = opposite(segment.direction);
            std::swap(lost.to_server, lost.to_client);
        }

        PoolVector<Segment> held;
        std::size_t size = 0;  // of their payload
        PerDirection<std::size_t> lost;
    };

    // tcp_refusals.cpp
    void hold(const Packet& packet, Direction direction);
    void review_refusals(Delivery& delivery, StreamEvents& events);
    void review(Refusals::Segment& segment, Delivery& delivery, StreamEvents& events);

    // tcp_session.cpp
    std::int64_t offset_of(Sequence sequence, Direction direction) const;
    std::optional<std::uint64_t> store(const Packet& packet, Direction direction,
                                       StreamEvents& events);
    bool insert(Direction direction, std::int64_t offset, Bytes bytes, StreamEvents& events,
                bool may_overwrite = true);
    void give_up_acknowledged_gaps(Direction direction, StreamEvents& events);

    TcpContext& context_;
    PerDirection<TcpStream> streams_;
    Owned<Refusals> refusals_;  // few sessions have any
    const TcpStream* last_speaker_ = nullptr;
    std::uint64_t depth_ = 0;
    bool swapped_ = false;
};

}  // namespace hornbill
