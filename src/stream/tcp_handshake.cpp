// How a connection opens (RFC 9293, 3.5), or is picked up without its opening.
#include <algorithm>

#include "stream/tcp_tracker.h"

namespace hornbill {
namespace {

constexpr std::uint8_t largest_window_scale = 14;  // RFC 7323, 2.3

// Whether the number is at most one large segment, or a first flight of small ones, past `start`.
bool follows_closely(Sequence number, Sequence start) {
    return number >= start && number <= start + (1U << 17U);
}

void start_at(TcpSender& sender, Sequence first_byte) {
    sender.initial = first_byte - 1U;
    sender.next = sender.acked = first_byte;
    sender.window_end = first_byte + sender.window;
}

}  // namespace

bool TcpTracker::starts_session(const Packet& packet, const StreamSettings& settings,
                                StreamEvents& events) {
    const TcpFields& tcp = packet.tcp;
    if (tcp.has(tcp_flag::rst)) {
        events.raise("rst_but_no_session");
        return false;
    }
    if (tcp.has(tcp_flag::fin) && (!settings.midstream || packet.payload.empty())) {
        events.raise("fin_but_no_session");
        return false;
    }
    if (tcp.has(tcp_flag::syn))
        return !tcp.has(tcp_flag::ack) || settings.midstream || settings.one_sided;
    return settings.midstream && tcp.has(tcp_flag::ack | tcp_flag::fin);
}

bool TcpTracker::is_replaced_by(const Packet& packet, Direction direction) const {
    const TcpFields& tcp = packet.tcp;
    if (!tcp.has(tcp_flag::syn) || tcp.has(tcp_flag::rst | tcp_flag::fin)) return false;
    if (tcp.has(tcp_flag::ack) && !settings_.midstream && !settings_.one_sided) return false;
    return (state_ >= TcpState::closing || (is_established() && is_one_sided())) &&
           Sequence{tcp.sequence} != senders[direction].initial;
}

bool TcpTracker::answers_stray(const Packet& packet, Direction direction) const {
    const TcpFields& tcp = packet.tcp;
    const TcpSender& peer = senders[opposite(direction)];
    const Sequence ack{tcp.acknowledgement};
    if (!peer.stray || !tcp.has(tcp_flag::ack) || tcp.has(tcp_flag::rst | tcp_flag::fin) ||
        !follows_closely(ack, *peer.stray))
        return false;
    return tcp.has(tcp_flag::syn)
               ? ack != peer.initial + 1U && Sequence{tcp.sequence} != senders[direction].initial
               : !peer.spans(ack);
}

void TcpTracker::note_stray(const Segment& segment) const {
    // Within a handshake, a SYN or SYN-ACK that differs is one more opening.
    const TcpState settled =
        segment.has(tcp_flag::ack) ? TcpState::established : TcpState::syn_recv;
    const bool strays = segment.has(tcp_flag::syn)
                            ? state_ >= settled && segment.sequence != segment.own.initial
                            : settings_.midstream && !segment.own.spans(segment.sequence);
    if (strays && !segment.has(tcp_flag::rst)) segment.own.stray = segment.sequence;
}

bool TcpTracker::on_first(Segment& segment) {
    if (!segment.has(tcp_flag::syn)) {
        pick_up(segment);
        midstream_ = true;
        state_ = segment.has(tcp_flag::fin) ? TcpState::fin_wait1 : TcpState::established;
        return true;
    }
    remember_opening(segment);
    open(openings_.back());
    if (!segment.has(tcp_flag::ack)) {
        state_ = TcpState::syn_sent;
        fast_open_ = segment.tcp.fast_open;
        return fast_open_ && segment.size > 0;
    }
    start_at(segment.peer, segment.ack);
    if (segment.tcp.window_scale) segment.own.window_scale = largest_window_scale;
    timestamps_ = segment.tcp.timestamps.has_value();
    unknown_windows_ = true;
    state_ = TcpState::syn_recv;
    return false;
}

void TcpTracker::pick_up(Segment& segment) {
    if (state_ == TcpState::none) start_at(segment.own, segment.sequence);
    start_at(segment.peer, segment.ack);
    guess_options(segment);
    accept(segment);
}

// Without the handshake the window scales are unknown, so the largest is assumed.
void TcpTracker::guess_options(Segment& segment) {
    segment.own.window_scale = segment.peer.window_scale = largest_window_scale;
    for (TcpSender* sender : {&segment.own, &segment.peer}) {
        sender->window = segment.scaled_window();
        sender->window_end = sender->acked + sender->window;
    }
    timestamps_ = segment.tcp.timestamps.has_value();
    unknown_windows_ = true;
}

bool TcpTracker::remember_opening(Segment& segment) {
    const auto& timestamps = segment.tcp.timestamps;
    const Opening opening{
        .initial = segment.sequence,
        .end = segment.sequence + 1U + (segment.tcp.fast_open ? segment.size : 0),
        .window = segment.tcp.window,
        .window_scale = segment.tcp.window_scale,
        .timestamp = timestamps ? std::optional{timestamps->value} : std::nullopt,
        .direction = segment.direction,
    };
    std::erase(openings_, opening);
    const auto earlier = std::ranges::count(openings_, segment.direction, &Opening::direction);
    const bool is_syn_ack = segment.has(tcp_flag::ack);
    const bool flood = static_cast<std::size_t>(earlier) >
                       (is_syn_ack ? settings_.most_syn_acks : settings_.most_syns);
    if (flood && is_syn_ack) return segment.refuse("3whs_synack_flood");
    if (flood) {
        segment.events.raise("3whs_syn_flood");
        openings_.erase(std::ranges::find(openings_, segment.direction, &Opening::direction));
    }
    openings_.push_back(opening);
    return true;
}

void TcpTracker::open(const Opening& opening) {
    TcpSender& own = senders[opening.direction];
    TcpSender& peer = senders[opposite(opening.direction)];
    start_at(own, opening.initial + 1U);
    own.next = opening.end;
    own.timestamp = opening.timestamp.value_or(0);
    peer.window = opening.window;
    peer.window_end = peer.acked + peer.window;
    peer.window_scale = std::min(opening.window_scale.value_or(0), largest_window_scale);
}

bool TcpTracker::on_syn_sent(Segment& segment) {
    if (segment.has(tcp_flag::syn) && segment.has(tcp_flag::ack)) return on_syn_ack(segment);
    if (segment.has(tcp_flag::fin)) return false;
    if (segment.has(tcp_flag::syn)) {
        simultaneous_open_ = simultaneous_open_ || !segment.from_client();
        remember_opening(segment);
        open(openings_.back());
        return false;
    }
    if (!segment.has(tcp_flag::ack)) return false;
    if (!is_one_sided()) return on_ack_without_syn_ack(segment);
    if (segment.sequence != segment.own.next) return segment.refuse("3whs_async_wrong_seq");
    pick_up(segment);
    state_ = TcpState::established;
    return true;
}

// The SYN-ACK was not captured, or came before the SYN. It is enough that both ends go on from it.
bool TcpTracker::on_ack_without_syn_ack(Segment& segment) {
    const TcpSender& client = senders.to_server;
    TcpSender& server = senders.to_client;
    if (segment.from_client()) {
        if (!follows_closely(segment.sequence, client.acked)) return false;
        if (!std::exchange(client_confirmed_, true)) start_at(server, segment.ack);
        // Inline, data cannot wait for the server's word.
        if (segment.size == 0 || !settings_.inline_inspection) return false;
    } else if (!client_confirmed_ || !follows_closely(segment.ack, client.acked) ||
               !follows_closely(segment.sequence, server.acked)) {
        return false;
    }
    guess_options(segment);
    accept(segment);
    segment.peer.next = std::max(segment.peer.next, segment.peer.acked);
    state_ = TcpState::established;
    return true;
}

bool TcpTracker::on_syn_ack(Segment& segment) {
    if (segment.from_client()) {
        if (!simultaneous_open_) return segment.refuse("3whs_synack_in_wrong_direction");
        if (segment.ack != segment.peer.initial + 1U)
            return segment.refuse("4whs_synack_with_wrong_ack");
        if (segment.sequence != segment.own.initial)
            return segment.refuse("4whs_synack_with_wrong_syn");
        state_ = TcpState::syn_recv;
        return false;
    }
    const auto is_acknowledged = [&](const Opening& syn) {
        return syn.direction == Direction::to_server &&
               (segment.ack == syn.end || segment.ack == syn.initial + 1U);
    };
    const std::uint32_t echo = segment.tcp.timestamps ? segment.tcp.timestamps->echo : 0;
    const auto answered =
        std::find_if(openings_.rbegin(), openings_.rend(), [&](const Opening& syn) {
            return is_acknowledged(syn) &&
                   (echo == 0 || settings_.liberal_timestamps || syn.timestamp == echo ||
                    syn.timestamp.value_or(0) == 0);
        });
    if (answered == openings_.rend())
        return std::ranges::any_of(openings_, is_acknowledged)
                   ? segment.refuse("pkt_invalid_timestamp")
                   : segment.refuse("3whs_synack_with_wrong_ack");
    const Opening syn = *answered;
    openings_.clear();
    open(syn);
    remember_opening(segment);
    open(openings_.back());
    if (!syn.window_scale) segment.peer.window_scale = 0;
    if (segment.ack != syn.end) segment.events.raise("3whs_synack_tfo_data_ignored");
    segment.peer.next = segment.peer.acked = segment.ack;
    segment.peer.acked_offset = static_cast<std::uint64_t>(segment.ack - (syn.initial + 1U));
    segment.peer.window_end = segment.ack + segment.peer.window;
    timestamps_ = syn.timestamp && segment.tcp.timestamps;
    fast_open_ = fast_open_ || segment.tcp.fast_open;
    simultaneous_open_ = false;
    state_ = TcpState::syn_recv;
    return false;
}

bool TcpTracker::on_syn_received(Segment& segment) {
    if (segment.has(tcp_flag::fin)) return on_first_fin(segment);
    if (!segment.has(tcp_flag::syn)) return segment.has(tcp_flag::ack) && on_handshake_ack(segment);
    const bool repeated = segment.sequence == segment.own.initial;
    if (!segment.has(tcp_flag::ack)) {
        if (!segment.from_client()) return segment.refuse("3whs_syn_toclient_on_syn_recv");
        return !repeated && segment.refuse("3whs_syn_resend_diff_seq_on_syn_recv");
    }
    if (segment.from_client()) return segment.refuse("3whs_synack_toserver_on_syn_recv");
    if (segment.ack != segment.peer.acked)
        return segment.refuse("3whs_synack_resend_with_diff_ack");
    if (!repeated) remember_opening(segment);
    return false;
}

bool TcpTracker::on_handshake_ack(Segment& segment) {
    if (segment.from_client() && segment.ack != segment.peer.next) {
        const auto chosen = std::ranges::find(openings_, segment.ack, &Opening::end);
        if (chosen != openings_.end() && chosen->direction == Direction::to_client) open(*chosen);
    }
    if (!has_valid_timestamp(segment)) return false;

    const TcpSender& own = segment.own;
    const bool in_order = segment.sequence == own.next;
    const bool right_ack = segment.ack == segment.peer.next;
    if (segment.from_client()) {
        if (in_order && !right_ack) return segment.refuse("3whs_right_seq_wrong_ack_evasion");
        if (!right_ack || segment.sequence < own.next ||
            segment.sequence > std::max(own.window_end, own.next))
            return segment.refuse("3whs_wrong_seq_wrong_ack");
    } else if (simultaneous_open_) {
        if (!in_order) return segment.refuse("4whs_wrong_seq");
        if (!has_valid_ack(segment)) return segment.refuse("4whs_invalid_ack");
    } else if (settings_.inline_inspection && !fast_open_ && !unknown_windows_) {
        // Inline no packet can have been missed, so the server is speaking out of turn.
        return segment.size > 0 && in_order && right_ack ? segment.refuse("3whs_ack_data_inject")
                                                         : segment.refuse("3whs_ack_in_wrong_dir");
    } else if (segment.sequence < own.next || segment.ack < segment.peer.acked) {
        return segment.refuse("3whs_wrong_seq_wrong_ack");
    }
    openings_.clear();
    openings_.shrink_to_fit();
    state_ = TcpState::established;
    accept(segment);
    return true;
}

}  // namespace hornbill
