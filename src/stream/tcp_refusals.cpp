// Payload that the tracker has refused, until its receiver has had the last word.
#include <algorithm>

#include "stream/tcp_session.h"

namespace hornbill {
namespace {

constexpr std::size_t most_held_segments = 128;
constexpr std::size_t most_held_bytes = std::size_t{256} << 10U;

}  // namespace

void TcpSession::hold(const Packet& packet, Direction direction) {
    const Bytes payload = packet.payload;
    // Keep-alives and retransmissions bring nothing new.
    const std::int64_t end = offset_of(packet, direction) + std::ssize(payload);
    if (tracker.is_established() && (end >= 0 || tracker.is_midstream()) &&
        end <= static_cast<std::int64_t>(stream(direction).bytes.end()))
        return;

    Pool& memory = context_.stream_memory;
    if (!refusals_) refusals_ = make_owned<Refusals>(memory, memory);
    if (refusals_->held.size() == most_held_segments ||
        refusals_->size + payload.size() > most_held_bytes || payload.size() > context_.room) {
        ++refusals_->lost[direction];
        return;
    }
    refusals_->held.push_back({direction, start_of_payload(packet), {memory, payload}});
    refusals_->size += payload.size();
}

void TcpSession::review_refusals(Delivery& delivery, StreamEvents& events) {
    for (Refusals::Segment& segment : refusals_->held) review(segment, delivery, events);
    std::erase_if(refusals_->held,
                  [](const Refusals::Segment& segment) { return segment.bytes.empty(); });
}

// Takes from the segment the part that has been acknowledged, or that others have supplied.
void TcpSession::review(Refusals::Segment& segment, Delivery& delivery, StreamEvents& events) {
    const Direction direction = segment.direction;
    TcpStream& own = stream(direction);
    const std::int64_t offset = offset_of(segment.start, direction);
    const auto supplied = static_cast<std::int64_t>(own.bytes.end());
    const auto settled = std::max(supplied, static_cast<std::int64_t>(acknowledged(direction)));
    if (offset >= settled) return;

    const Bytes part = first(segment.bytes.view(), static_cast<std::size_t>(settled - offset));
    if (own.is_wanted() && !own.reached_depth) {
        if (offset + std::ssize(part) > supplied) {
            if (insert(direction, offset, part, events, false))
                delivery.recovered[direction] = true;
        } else if (offset < 0 ||
                   own.bytes.insert(static_cast<std::uint64_t>(offset), part, HostPolicy::first)
                       .differed) {
            ++refusals_->lost[direction];
        }
    }
    refusals_->size -= part.size();
    segment.start = segment.start + part.size();
    segment.bytes.drop_front(part.size());
}

std::size_t TcpSession::refused_segments() const {
    // A missing direction is named as that.
    if (!refusals_ || (!tracker.has_seen_both_ends() && !tracker.is_one_sided())) return 0;
    PerDirection<std::size_t> count = refusals_->lost;
    for (const Refusals::Segment& segment : refusals_->held) ++count[segment.direction];
    // What is under way when a client cancels a download reaches nobody.
    return count.to_server + (tracker.senders.to_server.sent_reset ? 0 : count.to_client);
}

}  // namespace hornbill
