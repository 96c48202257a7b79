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
    const auto start = static_cast<std::size_t>(packet.payload.data() - original.data());
    stream.overlay(offset, bytes_.writable().subspan(start, packet.payload.size()));
    if (bytes_.view() == original) return nullptr;

    renew_transport_checksum(packet, bytes_.writable());
    layer_ = *packet.layer;
    layer_.bytes = bytes_.view();
    return &layer_;
}

}  // namespace hornbill
