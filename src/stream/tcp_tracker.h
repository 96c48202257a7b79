#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/direction.h"
#include "base/pool.h"
#include "decode/packet.h"
#include "stream/events.h"
#include "stream/sequence.h"
#include "stream/settings.h"

namespace hornbill {

// One state for the whole connection, as Suricata's flow records name it. A close that the client
// starts runs close_wait, last_ack, closed; one that the server starts runs fin_wait1, fin_wait2,
// time_wait, closed.
enum class TcpState : std::uint8_t {
    none,
    syn_sent,
    syn_recv,
    established,
    fin_wait1,
    fin_wait2,
    closing,
    close_wait,
    last_ack,
    time_wait,
    closed,
};

std::string_view name_of(TcpState state);

inline Sequence start_of_payload(const Packet& packet) {
    return Sequence{packet.tcp.sequence} + (packet.tcp.has(tcp_flag::syn) ? 1U : 0U);
}

// What is known of the bytes that one end sends.
struct TcpSender {
    // The place in the stream, whose first byte is at 0. Negative before that.
    std::int64_t offset_of(Sequence sequence) const {
        return static_cast<std::int64_t>(acked_offset) + (sequence - acked);
    }

    // Whether the number could belong to this connection.
    bool spans(Sequence sequence) const {
        return sequence >= acked - std::max<std::uint32_t>(window, UINT16_MAX) &&
               sequence <= std::max(window_end, next + UINT16_MAX);
    }

    Sequence initial, next, acked;
    Sequence window_end;  // the furthest that the receiver has ever allowed
    std::uint64_t acked_offset = 0;
    std::optional<Sequence> stray;  // of a segment that may belong to a new connection
    std::uint32_t window = 0;
    std::uint32_t timestamp = 0;
    std::uint8_t window_scale = 0;  // of the receiver's announcements
    std::uint8_t flags_seen = 0;
    HostPolicy receiver = HostPolicy::bsd;
    bool sent_right_checksum = false;
    bool sent_window_probe = false;
    bool sent_reset = false;
    bool sent_doubtful_reset = false;
};

// Follows a connection from the middle, and judges whether its receiver would take each segment.
class TcpTracker {
public:
    TcpTracker(const StreamSettings& settings, Memory& memory)
        : settings_{settings}, openings_{&memory} {}

    // Whether a packet of a flow that has no tracker starts one.
    static bool starts_session(const Packet& packet, const StreamSettings& settings,
                               StreamEvents& events);
    // Whether the packet starts a new connection between the same ports.
    bool is_replaced_by(const Packet& packet, Direction direction) const;
    // Whether it answers a stray segment. Both ends then agree on a new connection, although the
    // close of this one was not captured. One end alone could be feigning it.
    bool answers_stray(const Packet& packet, Direction direction) const;
    bool has_strays() const { return senders.to_server.stray || senders.to_client.stray; }

    // Only a segment that is taken has data and an acknowledgement that count.
    enum class Outcome : std::uint8_t { taken, ignored, invalid };
    // The first must be one that `starts_session`; a first SYN-ACK goes to the client.
    Outcome track(const Packet& packet, Direction direction, StreamEvents& events);

    // After a gap the numbers may be off, so any reset is believed.
    void note_gap() { lossy_ = true; }
    void swap_roles() { std::swap(senders.to_server, senders.to_client); }

    // For a stream that another connection carries: it is in that one's state, or else open.
    void mirror(const TcpTracker& carrier, bool may_close) {
        state_ = may_close ? carrier.state_ : TcpState::established;
        for (const Direction direction : both_directions) {
            senders[direction].flags_seen = carrier.senders[direction].flags_seen;
            senders[direction].sent_reset = may_close && carrier.senders[direction].sent_reset;
        }
    }

    TcpState state() const { return state_; }
    bool is_established() const { return state_ >= TcpState::established; }
    // Closed by a reset, which the other end may never have got.
    bool is_reset() const { return senders.to_server.sent_reset || senders.to_client.sent_reset; }
    // Picked up after the handshake, so the roles are a guess.
    bool is_midstream() const { return midstream_; }
    // Only one direction has been seen, so its data counts without acknowledgement.
    bool is_one_sided() const { return settings_.one_sided && !has_seen_both_ends(); }
    bool has_seen_both_ends() const {
        return senders.to_server.flags_seen != 0 && senders.to_client.flags_seen != 0;
    }

    PerDirection<TcpSender> senders;

private:
    struct Segment;

    // A SYN or SYN-ACK. There may be several that differ, until the answer shows which one counted.
    struct Opening {
        Sequence initial, end;
        std::uint16_t window;
        std::optional<std::uint8_t> window_scale;
        std::optional<std::uint32_t> timestamp;
        Direction direction;

        bool operator==(const Opening&) const = default;
    };

    // `track` has all that it calls in line, but for these rarer ways.
    [[gnu::noinline]] bool dispatch(Segment& segment);

    // tcp_handshake.cpp
    [[gnu::noinline]] bool on_first(Segment& segment);
    bool on_syn_sent(Segment& segment);
    bool on_syn_ack(Segment& segment);
    bool on_syn_received(Segment& segment);
    bool on_handshake_ack(Segment& segment);
    bool on_ack_without_syn_ack(Segment& segment);
    void pick_up(Segment& segment);
    void guess_options(Segment& segment);
    [[gnu::noinline]] void note_stray(const Segment& segment) const;
    bool remember_opening(Segment& segment);
    void open(const Opening& opening);

    // tcp_tracker.cpp
    bool is_idle_chatter(Segment& segment) const;
    bool on_established(Segment& segment);
    [[gnu::noinline]] bool on_late_syn(Segment& segment) const;
    bool has_valid_ack(Segment& segment) const;
    bool has_valid_timestamp(Segment& segment) const;
    void accept(Segment& segment) const;

    // tcp_teardown.cpp
    [[gnu::noinline]] bool on_first_fin(Segment& segment);
    bool on_closing(Segment& segment);
    bool on_closed(Segment& segment);
    bool disproves_reset(const Segment& segment) const;
    bool on_reset(Segment& segment);
    bool is_valid_reset(Segment& segment) const;
    TcpState state_after_closing(const Segment& segment) const;

    const StreamSettings& settings_;
    PoolVector<Opening> openings_;
    TcpState state_ = TcpState::none;
    TcpState state_before_reset_ = TcpState::none;
    bool midstream_ = false;
    bool unknown_windows_ = false;
    bool timestamps_ = false;
    bool fast_open_ = false;
    bool simultaneous_open_ = false;
    bool client_confirmed_ = false;  // a SYN-ACK that has not been seen
    bool server_confirmed_ = false;
    bool lossy_ = false;
};

// A packet as the tracker's steps see it.
struct TcpTracker::Segment {
    bool has(std::uint8_t flag) const { return tcp.has(flag); }
    bool from_client() const { return direction == Direction::to_server; }
    Sequence end() const { return sequence + size; }
    std::uint32_t scaled_window() const { return std::uint32_t{tcp.window} << peer.window_scale; }

    bool refuse(StreamEvent event) {
        events.raise(event);
        return false;
    }

    const TcpFields& tcp;
    Sequence sequence, ack;
    std::size_t size;
    Direction direction;
    TcpSender& own;   // the bytes that this segment's sender sends
    TcpSender& peer;  // the bytes that it acknowledges
    StreamEvents& events;
};

}  // namespace hornbill
