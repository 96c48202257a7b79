// How a connection closes (RFC 9293, 3.6) or is reset (3.5.3).
#include <algorithm>

#include "stream/tcp_tracker.h"

namespace hornbill {
namespace {

struct ClosingEvents {
    StreamEvent misplaced_fin, misplaced_ack, invalid_ack;
};

ClosingEvents closing_events(TcpState state) {
    switch (state) {
        case TcpState::fin_wait1:
            return {"fin1_fin_wrong_seq", "fin1_ack_wrong_seq", "fin1_invalid_ack"};
        case TcpState::fin_wait2:
            return {"fin2_fin_wrong_seq", "fin2_ack_wrong_seq", "fin2_invalid_ack"};
        case TcpState::closing:
            return {"closing_ack_wrong_seq", "closing_ack_wrong_seq", "closing_invalid_ack"};
        case TcpState::close_wait:
            return {"closewait_fin_out_of_window", "closewait_ack_out_of_window",
                    "closewait_invalid_ack"};
        case TcpState::last_ack:
            return {"lastack_ack_wrong_seq", "lastack_ack_wrong_seq", "lastack_invalid_ack"};
        default:
            return {"timewait_ack_wrong_seq", "timewait_ack_wrong_seq", "timewait_invalid_ack"};
    }
}

}  // namespace

bool TcpTracker::on_first_fin(Segment& segment) {
    if (!has_valid_timestamp(segment)) return false;
    if (!has_valid_ack(segment)) return segment.refuse("fin_invalid_ack");
    const bool in_window =
        segment.end() <= segment.own.window_end || unknown_windows_ || is_one_sided();
    if (segment.sequence < segment.own.acked || !in_window)
        return segment.refuse("fin_out_of_window");
    if (segment.has(tcp_flag::syn)) return segment.refuse("fin_syn");
    state_ = segment.from_client() ? TcpState::close_wait : TcpState::fin_wait1;
    accept(segment);
    segment.own.next = segment.end() + (segment.from_client() ? 0U : 1U);
    segment.peer.next = std::max(segment.peer.next, segment.peer.acked);
    return true;
}

bool TcpTracker::on_closing(Segment& segment) {
    const bool both_sent_fin = state_ == TcpState::last_ack || state_ == TcpState::time_wait;
    const bool fin = segment.has(tcp_flag::fin);
    if (fin && both_sent_fin) return false;
    if (!fin && segment.has(tcp_flag::syn)) return segment.refuse("shutdown_syn_resend");
    if (!segment.has(tcp_flag::ack | tcp_flag::fin) || !has_valid_timestamp(segment)) return false;
    if (state_ == TcpState::last_ack && !segment.from_client()) return false;

    const TcpSender& own = segment.own;
    const ClosingEvents events = closing_events(state_);
    const bool repeated =
        segment.size > 0 && (segment.sequence < own.acked || segment.end() <= own.next);
    if (repeated) {
        segment.events.raise("pkt_retransmission");
        if (state_ == TcpState::close_wait && !fin && segment.end() <= own.acked)
            return segment.refuse("closewait_pkt_before_last_ack");
    } else {
        // A FIN takes up a number, which `next` may or may not include yet.
        const bool expects_no_data = both_sent_fin || state_ == TcpState::closing;
        const Sequence latest =
            expects_no_data ? own.next + 1U : std::max(own.window_end, own.next + 1U);
        const bool early =
            (fin || state_ == TcpState::time_wait) && segment.sequence < own.next - 1U;
        const bool late =
            segment.sequence > latest && (expects_no_data || !(unknown_windows_ || is_one_sided()));
        if (early || late) return segment.refuse(fin ? events.misplaced_fin : events.misplaced_ack);
    }
    if (!has_valid_ack(segment)) return segment.refuse(events.invalid_ack);
    if (!repeated) state_ = state_after_closing(segment);
    accept(segment);
    segment.peer.next = std::max(segment.peer.next, segment.peer.acked);
    return true;
}

TcpState TcpTracker::state_after_closing(const Segment& segment) const {
    using enum TcpState;
    const bool fin = segment.has(tcp_flag::fin);
    const bool same_fin_again =
        fin && segment.sequence == segment.own.next - 1U && segment.ack == segment.peer.acked;
    switch (state_) {
        case fin_wait1:
            if (same_fin_again && !segment.from_client()) return state_;
            if (fin) return segment.has(tcp_flag::ack) ? time_wait : closing;
            return segment.from_client() && segment.ack == segment.peer.next &&
                           segment.sequence == segment.own.next
                       ? fin_wait2
                       : state_;
        case fin_wait2: return fin && !same_fin_again ? time_wait : state_;
        case closing: return time_wait;
        case close_wait: return fin && !segment.from_client() ? last_ack : state_;
        case last_ack: return segment.sequence >= segment.own.next ? closed : state_;
        default: return closed;
    }
}

bool TcpTracker::on_closed(Segment& segment) {
    if (segment.has(tcp_flag::rst) || !disproves_reset(segment)) return false;
    if (segment.own.sent_reset) segment.events.raise("suspected_rst_inject");
    segment.own.sent_reset = segment.peer.sent_reset = false;
    state_ = state_before_reset_;
    return dispatch(segment);
}

// An end that goes on talking after its reset did not send it, or was not obeyed. Inline, nothing
// may pass unread until that shows.
bool TcpTracker::disproves_reset(const Segment& segment) const {
    if (segment.own.sent_doubtful_reset) return true;
    if (!is_reset() || segment.has(tcp_flag::syn)) return false;
    const bool sends_more = segment.size > 0 && segment.end() > segment.own.next;
    const bool takes_more = segment.has(tcp_flag::ack) && segment.ack > segment.peer.next + 1U;
    return segment.own.sent_reset ? sends_more || takes_more
                                  : sends_more && settings_.inline_inspection;
}

bool TcpTracker::on_reset(Segment& segment) {
    if (!is_valid_reset(segment)) return false;
    const bool was_established = is_established();
    // Only the two ends can check a signed reset, and anyone can answer a SYN.
    segment.own.sent_doubtful_reset = segment.tcp.authenticated || state_ == TcpState::syn_sent;
    segment.own.sent_reset = true;
    state_before_reset_ = std::exchange(state_, TcpState::closed);
    if (was_established) accept(segment);
    return was_established;
}

bool TcpTracker::is_valid_reset(Segment& segment) const {
    if (state_ == TcpState::syn_sent)
        return !segment.from_client() && segment.has(tcp_flag::ack) &&
               (segment.ack == segment.peer.next || segment.ack == segment.peer.acked ||
                segment.refuse("rst_invalid_ack"));
    if (lossy_) return true;
    if (!has_valid_timestamp(segment)) return false;
    if (segment.size > 0) segment.events.raise("rst_with_data");
    if (segment.tcp.acknowledgement != 0 && !has_valid_ack(segment))
        return segment.refuse("rst_invalid_ack");

    const TcpSender& own = segment.own;
    if (is_one_sided()) return segment.sequence >= own.next;
    switch (own.receiver) {
        case HostPolicy::hpux11: return segment.sequence >= own.next;
        case HostPolicy::old_linux:
        case HostPolicy::gnu_linux:
        case HostPolicy::solaris:
            return segment.end() >= own.acked && segment.sequence < own.next + own.window;
        default: return segment.sequence == own.next;
    }
}

}  // namespace hornbill
