// An established connection, and the checks that every state shares.
#include "stream/tcp_tracker.h"

#include <algorithm>
#include <array>

namespace hornbill {

std::string_view name_of(TcpState state) {
    constexpr auto names = std::to_array<std::string_view>(
        {"none", "syn_sent", "syn_recv", "established", "fin_wait1", "fin_wait2", "closing",
         "close_wait", "last_ack", "time_wait", "closed"});
    return names[static_cast<std::size_t>(state)];
}

[[gnu::flatten]] TcpTracker::Outcome TcpTracker::track(const Packet& packet, Direction direction,
                                                       StreamEvents& events) {
    Segment segment{packet.tcp,
                    Sequence{packet.tcp.sequence},
                    Sequence{packet.tcp.acknowledgement},
                    packet.payload.size(),
                    direction,
                    senders[direction],
                    senders[opposite(direction)],
                    events};
    segment.own.flags_seen |= packet.tcp.flags;
    if (state_ == TcpState::none) {
        segment.own.receiver = settings_.host_policies.of(packet.ends.destination);
        segment.peer.receiver = settings_.host_policies.of(packet.ends.source);
        return on_first(segment) ? Outcome::taken : Outcome::ignored;
    }
    if (is_established() && is_idle_chatter(segment)) return Outcome::ignored;
    if (segment.size > 0 && is_established() && segment.end() <= segment.own.acked)
        events.raise("pkt_spurious_retransmission");
    const StreamEvents earlier = events;
    const bool is_usual = state_ == TcpState::established && !segment.has(tcp_flag::rst);
    const bool taken = is_usual ? on_established(segment) : dispatch(segment);
    if (!taken) note_stray(segment);
    const Outcome refusal = taken || events == earlier ? Outcome::ignored : Outcome::invalid;
    if (!segment.has(tcp_flag::rst) && std::exchange(segment.own.sent_doubtful_reset, false))
        events.raise("suspected_rst_inject");
    return taken ? Outcome::taken : refusal;
}

bool TcpTracker::dispatch(Segment& segment) {
    if (state_ == TcpState::closed) return on_closed(segment);
    if (segment.has(tcp_flag::rst)) return on_reset(segment);
    switch (state_) {
        case TcpState::syn_sent: return on_syn_sent(segment);
        case TcpState::syn_recv: return on_syn_received(segment);
        case TcpState::established: return on_established(segment);
        default: return on_closing(segment);
    }
}

// Keep-alives, stale acknowledgements and bogus window updates, none of which may change anything.
bool TcpTracker::is_idle_chatter(Segment& segment) const {
    if (segment.has(tcp_flag::syn | tcp_flag::fin | tcp_flag::rst)) return false;
    const TcpSender& own = segment.own;
    const TcpSender& peer = segment.peer;
    if (segment.size <= 1 && segment.sequence == own.next - 1U && segment.ack == peer.acked)
        return true;
    if (segment.size == 0 && segment.sequence == own.next && segment.ack < peer.acked) return true;

    // Out of order, for unseen data, and with a window that shrinks by more than was acknowledged.
    if (segment.sequence <= own.next || segment.ack <= peer.next || state_ == TcpState::closed)
        return false;
    const std::int64_t shrinkage = std::int64_t{peer.window} - segment.scaled_window();
    const std::int64_t rounding = segment.scaled_window() > 1024 ? 32 : 0;
    if (shrinkage <= static_cast<std::int64_t>(segment.size) ||
        shrinkage <= (segment.ack - peer.acked) + rounding)
        return false;
    segment.events.raise("pkt_bad_window_update");
    return true;
}

bool TcpTracker::on_established(Segment& segment) {
    if (segment.has(tcp_flag::fin)) return on_first_fin(segment);
    if (segment.has(tcp_flag::syn)) return on_late_syn(segment);
    if (!segment.has(tcp_flag::ack) || !has_valid_timestamp(segment)) return false;
    server_confirmed_ = server_confirmed_ || !segment.from_client();

    TcpSender& own = segment.own;
    if (std::exchange(segment.peer.sent_window_probe, false) &&
        segment.ack == segment.peer.next + 1U) {
        segment.events.raise("est_ack_zwp_data");
    } else if (!has_valid_ack(segment)) {
        return segment.refuse("est_invalid_ack");
    }
    // Data that was acknowledged before the capture saw it still counts.
    const bool unseen = own.acked > own.next && segment.end() > own.next;
    if (segment.end() < own.acked && !unseen && !is_one_sided())
        return segment.refuse("est_pkt_before_last_ack");
    if (segment.size == 1 && segment.sequence == own.next && own.window == 0) {
        own.sent_window_probe = true;
        return true;
    }
    if (segment.end() > own.window_end && !unknown_windows_ && !is_one_sided()) {
        own.next = std::max(own.next, segment.end());
        return segment.refuse("est_packet_out_of_window");
    }
    accept(segment);
    return true;
}

bool TcpTracker::on_late_syn(Segment& segment) const {
    const bool repeated = segment.sequence == segment.own.initial;
    if (!segment.has(tcp_flag::ack)) {
        if (!segment.from_client()) return segment.refuse("est_syn_toclient");
        return repeated ? segment.refuse("est_syn_resend")
                        : segment.refuse("est_syn_resend_diff_seq");
    }
    if (segment.from_client()) return segment.refuse("est_synack_toserver");
    if (segment.ack != segment.peer.acked) return segment.refuse("est_synack_resend_with_diff_ack");
    if (!repeated) return segment.refuse("est_synack_resend_with_diff_seq");
    // Otherwise the server has merely missed the end of the handshake.
    return server_confirmed_ && segment.refuse("est_synack_resend");
}

// RFC 5961, 5.2: no more than a window behind, and not for data that could not have been sent.
bool TcpTracker::has_valid_ack(Segment& segment) const {
    const TcpSender& peer = segment.peer;
    if (!segment.has(tcp_flag::ack)) return true;
    const bool valid = segment.ack <= peer.acked
                           ? peer.window == 0 || segment.ack >= peer.acked - peer.window
                           : segment.ack <= std::max(peer.window_end, peer.next) || is_one_sided();
    return valid || segment.refuse("pkt_invalid_ack");
}

// RFC 7323, 5.3, as far as the receiver's system applies it.
bool TcpTracker::has_valid_timestamp(Segment& segment) const {
    if (!timestamps_ || !segment.tcp.timestamps) return true;
    using enum HostPolicy;
    const HostPolicy receiver = segment.own.receiver;
    const std::uint32_t value = segment.tcp.timestamps->value;
    const bool takes_zero = receiver == old_linux || receiver == windows ||
                            receiver == windows2k3 || receiver == vista || receiver == solaris;
    const std::int32_t slack = receiver == gnu_linux || settings_.liberal_timestamps ? 1 : 0;
    const bool unchecked =
        segment.own.timestamp == 0 || (receiver == hpux11 && segment.sequence != segment.own.next);
    const bool fresh = unchecked || Sequence{value} - Sequence{segment.own.timestamp} >= -slack;
    return (fresh && (value != 0 || takes_zero)) || segment.refuse("pkt_invalid_timestamp");
}

void TcpTracker::accept(Segment& segment) const {
    const auto acknowledge = [](TcpSender& sender, Sequence ack) {
        if (ack <= sender.acked) return;
        sender.acked_offset += static_cast<std::uint64_t>(ack - sender.acked);
        sender.acked = ack;
    };
    TcpSender& own = segment.own;
    TcpSender& peer = segment.peer;
    own.next = std::max(own.next, segment.end());
    // RFC 7323, 4.3: one that has overtaken data does not make that data old.
    if (segment.tcp.timestamps && segment.sequence == own.next && segment.sequence <= own.acked)
        own.timestamp = segment.tcp.timestamps->value;
    // Nobody will answer a reset, so what came before it counts as delivered.
    if (segment.has(tcp_flag::rst)) acknowledge(own, segment.sequence);
    if (is_one_sided()) acknowledge(own, own.next);
    if (segment.has(tcp_flag::ack)) acknowledge(peer, segment.ack);
    peer.window = segment.scaled_window();
    peer.window_end = std::max(peer.window_end, peer.acked + peer.window);
}

}  // namespace hornbill
