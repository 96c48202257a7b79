#include "stream/rewriter.h"

#include <algorithm>

#include "decode/checksum.h"

namespace hornbill {

const Layer* Rewriter::rewrite(const Packet& packet, const TcpSession& session,
                               Direction direction) {
    const Reassembler& stream = session.stream(direction).bytes;
    const std::int64_t signed_offset = session.offset_of(packet, direction);
    const auto offset = static_cast<std::uint64_t>(signed_offset);
    // Urgent bytes are not in the stream, so what follows one lies elsewhere.
    if (packet.payload.empty() || signed_offset < 0 || packet.tcp.has(tcp_flag::urg) ||
        session.stream(direction).urgent_bytes > 0 ||
        (offset >= stream.end() && !stream.has_waiting_bytes()))
        return nullptr;

    const Bytes original = packet.layer->bytes;
    bytes_.assign(original);
    const auto copy_of = [&](Bytes part) {
        return bytes_.writable().subspan(static_cast<std::size_t>(part.data() - original.data()),
                                         part.size());
    };
    stream.overlay(offset, copy_of(packet.payload));
    if (bytes_.view() == original) return nullptr;

    const std::span<char> segment = copy_of(packet.ip.content);
    constexpr std::size_t checksum_at = 16;
    segment[checksum_at] = segment[checksum_at + 1] = 0;
    const unsigned sum = internet_sum({segment.data(), segment.size()},
                                      pseudo_header_sum(packet.ends, segment.size()));
    segment[checksum_at] = static_cast<char>(~sum >> 8U);
    segment[checksum_at + 1] = static_cast<char>(~sum);
    layer_ = *packet.layer;
    layer_.bytes = bytes_.view();
    return &layer_;
}

}  // namespace hornbill
