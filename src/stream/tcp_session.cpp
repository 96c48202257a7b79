#include "stream/tcp_session.h"

#include <algorithm>

#include "decode/checksum.h"

namespace hornbill {

TcpSession::TcpSession(TcpContext& context, Memory& memory)
    : tracker{context.settings, memory},
      context_{context},
      streams_{TcpStream{context.stream_memory}, TcpStream{context.stream_memory}} {
    for (const Direction direction : both_directions)
        stream(direction).wants_inspection = context.settings.inspect_raw;
    deepen(context.settings.depth);
}

// Some network cards leave any value in the field, so a wrong checksum means corruption only from
// a sender that has shown a right one.
bool TcpSession::trusts_checksum(const Packet& packet, ChecksumPolicy policy, TcpSender* sender) {
    if (policy == ChecksumPolicy::ignore) return true;
    const Checksum checksum = transport_checksum(packet);
    if (checksum == Checksum::right) {
        if (sender != nullptr) sender->sent_right_checksum = true;
        return true;
    }
    return policy == ChecksumPolicy::automatic &&
           (checksum == Checksum::offloaded || sender == nullptr || !sender->sent_right_checksum);
}

TcpSession::Delivery TcpSession::receive(const Packet& packet, Direction direction,
                                         StreamEvents& events) {
    Delivery delivery;
    if (packet.tcp.has(tcp_flag::ack) && tracker.is_established() &&
        Sequence{packet.tcp.acknowledgement} > tracker.senders[opposite(direction)].next + 1U)
        ++context_.counters["tcp.ack_unseen_data"];
    const TcpTracker::Outcome outcome = tracker.track(packet, direction, events);
    delivery.invalid = outcome == TcpTracker::Outcome::invalid;
    const bool taken = outcome == TcpTracker::Outcome::taken;
    const bool reset = packet.tcp.has(tcp_flag::rst);
    const bool was_at_depth = stream(direction).reached_depth;
    if (!packet.payload.empty() && !reset && stream(direction).is_wanted() && !was_at_depth) {
        if (taken) {
            delivery.offset = store(packet, direction, events);
        } else if (!delivery.invalid || !context_.settings.drop_invalid) {
            hold(packet, direction);
        }
    }
    if (refusals_ && tracker.is_established()) [[unlikely]]
        review_refusals(delivery, events);
    if (!taken && !delivery.recovered[direction]) return delivery;

    const bool at_once = context_.settings.inline_inspection || reset || tracker.is_one_sided();
    delivery.parse_acknowledged = !at_once || delivery.recovered[opposite(direction)];
    delivery.parse_own = at_once || tracker.state() == TcpState::closed ||
                         stream(direction).reached_depth != was_at_depth;
    for (const Direction each : both_directions)
        if (stream(each).bytes.has_waiting_bytes()) give_up_acknowledged_gaps(each, events);
    return delivery;
}

std::optional<std::uint64_t> TcpSession::store(const Packet& packet, Direction direction,
                                               StreamEvents& events) {
    TcpStream& own = stream(direction);
    last_speaker_ = &own;
    const std::int64_t offset = offset_of(packet, direction);
    const auto offset_if = [&](bool stored) {
        return stored && offset >= 0 ? std::optional{static_cast<std::uint64_t>(offset)}
                                     : std::nullopt;
    };

    const UrgentPolicy policy = context_.settings.urgent;
    const std::size_t urgent = packet.tcp.has(tcp_flag::urg) ? packet.tcp.urgent_pointer : 0;
    if (policy == UrgentPolicy::keep || urgent == 0 || urgent > packet.payload.size()) [[likely]]
        return offset_if(insert(direction, offset, packet.payload, events));
    // A repeated urgent byte has been taken out already, but what follows it may be new.
    const bool repeated =
        offset + static_cast<std::int64_t>(urgent) <= static_cast<std::int64_t>(own.bytes.end());
    const bool remove =
        !repeated && policy == UrgentPolicy::remove && own.urgent_bytes < UINT16_MAX;
    if (remove) {
        ++context_.counters["tcp.urgent_oob_data"];
        if (++own.urgent_bytes == UINT16_MAX) events.raise("reassembly_urgent_oob_limit_reached");
    }
    if (!repeated) insert(direction, offset, first(packet.payload, urgent - 1), events);
    return offset_if(insert(direction,
                            offset + static_cast<std::int64_t>(urgent) - (remove ? 1 : 0),
                            after(packet.payload, urgent), events));
}

std::optional<std::uint64_t> TcpSession::append(Direction direction, Bytes bytes,
                                                StreamEvents& events) {
    TcpStream& own = stream(direction);
    const std::uint64_t offset = own.bytes.end();
    if (!own.is_wanted() || own.reached_depth) return std::nullopt;
    if (!insert(direction, static_cast<std::int64_t>(offset), bytes, events)) {
        own.reached_depth = true;  // also for want of room: these bytes will not come again
        return std::nullopt;
    }
    last_speaker_ = &own;
    for (const Direction each : both_directions) {
        TcpSender& sender = tracker.senders[each];
        sender.next = sender.initial + 1U + stream(each).bytes.end();  // as after a SYN
    }
    return offset;
}

bool TcpSession::insert(Direction direction, std::int64_t offset, Bytes bytes, StreamEvents& events,
                        bool may_overwrite) {
    const StreamSettings& settings = context_.settings;
    Counters& counters = context_.counters;
    TcpStream& own = stream(direction);
    if (bytes.empty()) return true;
    if (offset < 0) {
        events.raise("reassembly_segment_before_base_seq");
        bytes = after(bytes, static_cast<std::size_t>(-offset));
        if (bytes.empty()) return false;
    }
    const auto start = static_cast<std::uint64_t>(std::max<std::int64_t>(offset, 0));
    if (start + bytes.size() > depth_) {
        own.reached_depth = true;
        events.raise("reassembly_depth_reached");
        ++counters["tcp.stream_depth_reached"];
        return false;
    }
    if (bytes.size() > context_.room) {
        events.raise("reassembly_insert_memcap");
        events.raise("reassembly_no_segment");
        ++counters["tcp.segment_memcap_drop"];
        return false;
    }
    // Inline, the receiver already has the first version.
    const HostPolicy receiver = may_overwrite && !settings.inline_inspection
                                    ? tracker.senders[direction].receiver
                                    : HostPolicy::first;
    const Reassembler::Outcome outcome = own.bytes.insert(start, bytes, receiver);
    if (outcome.overlapped) ++counters["tcp.overlap"];
    if (outcome.differed) {
        events.raise("reassembly_overlap_different_data");
        ++counters["tcp.overlap_diff_data"];
    }
    if (!outcome.stored && start > own.bytes.end()) {
        events.raise("reassembly_insert_limit");
        ++counters["unseen.waiting_segments"];
    }
    return outcome.stored;
}

// Bytes that the receiver has acknowledged will not be sent again.
void TcpSession::give_up_acknowledged_gaps(Direction direction, StreamEvents& events) {
    TcpStream& own = stream(direction);
    if (own.bytes.end() >= acknowledged(direction)) return;
    own.bytes.give_up_before(acknowledged(direction));
    own.has_gap = true;
    tracker.note_gap();
    events.raise("reassembly_seq_gap");
    ++context_.counters["tcp.reassembly_gap"];
}

std::int64_t TcpSession::offset_of(const Packet& packet, Direction direction) const {
    return offset_of(start_of_payload(packet), direction);
}

std::int64_t TcpSession::offset_of(Sequence sequence, Direction direction) const {
    return tracker.senders[direction].offset_of(sequence) - stream(direction).urgent_bytes;
}

std::uint64_t TcpSession::acknowledged(Direction direction) const {
    const std::uint64_t offset = tracker.senders[direction].acked_offset;
    return offset - std::min<std::uint64_t>(offset, stream(direction).urgent_bytes);
}

std::uint64_t TcpSession::parse_limit(Direction direction, bool flow_ends) const {
    const bool all =
        flow_ends || context_.settings.inline_inspection || stream(direction).reached_depth;
    return all ? UINT64_MAX : acknowledged(direction);
}

void TcpSession::take_raw_chunks(const Packet& packet, Direction direction,
                                 std::optional<std::uint64_t> offset, RawChunks& chunks) {
    TcpStream& own = stream(direction);
    if (!own.wants_inspection) return;
    const std::uint64_t chunk_size = context_.settings.chunk_size[direction];
    if (context_.settings.inline_inspection) {
        if (offset) own.take_around(*offset, packet.payload, chunk_size, chunks);
    } else if (packet.layer->origin == Origin::flow_end || own.reached_depth) {
        own.bytes.give_up_before(UINT64_MAX);
        own.take_uninspected(UINT64_MAX, chunks);
    } else {
        const TcpState state = tracker.state();
        const bool closing = state >= TcpState::closing && state != TcpState::time_wait;
        if (own.inspect_now || closing || acknowledged(direction) >= own.inspected() + chunk_size)
            own.take_uninspected(acknowledged(direction), chunks);
    }
}

void TcpSession::release(Direction direction, bool inspecting) {
    if (streams_.to_server.is_spent() && streams_.to_client.is_spent()) return;
    const StreamSettings& settings = context_.settings;
    if (!inspecting && stream(opposite(direction)).wants_inspection) {
        stream(opposite(direction)).wants_inspection = false;
        stream(opposite(direction)).release(acknowledged(opposite(direction)), 0);
    }
    if (!inspecting) stream(direction).wants_inspection = false;
    if (tracker.state() == TcpState::closed) stream(direction).look_back = 0;
    stream(direction).release(acknowledged(direction),
                              settings.inline_inspection ? settings.chunk_size[direction] : 0);
}

}  // namespace hornbill
