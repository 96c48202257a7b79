#include "decode/joined_frame.h"

#include <algorithm>

#include "decode/checksum.h"
#include "decode/decoder.h"
#include "decode/headers.h"
#include "decode/store.h"

namespace hornbill {
namespace {

// To UDP a checksum of zero means none (RFC 768), and the others take either form.
void store_checksum(std::span<char> message, std::size_t at, std::uint16_t pseudo_sum = 0) {
    store_be16(message, at, 0);
    const unsigned sum = internet_sum({message.data(), message.size()}, pseudo_sum);
    store_be16(message, at, sum == UINT16_MAX ? sum : ~sum);
}

std::size_t place_in(Bytes whole, Bytes part) {
    return static_cast<std::size_t>(part.data() - whole.data());
}

bool ends_in(const Packet& packet, Bytes frame, Joint joint) {
    return (joint.protocol == ip_protocol::tcp ? packet.is_tcp() : packet.is_udp()) &&
           (joint.header_at == 0 || place_in(frame, packet.transport_header) == joint.header_at) &&
           !packet.payload.empty() &&
           place_in(frame, packet.payload) + packet.payload.size() == frame.size();
}

}  // namespace

std::optional<JoinedFrame> JoinedFrame::of(Bytes frame, LinkType link, Joint joint) {
    if (joint.segment_size == 0 || joint.header_at > frame.size()) return std::nullopt;
    const Layer wire{.bytes = frame, .link = link};
    const Packet outer = decode_outside_of_tunnels(wire);
    if (outer.ip_version() == 0) return std::nullopt;
    if (ends_in(outer, frame, joint)) return JoinedFrame{frame, outer, joint.segment_size};

    // The kernel joins packets in one tunnel at most, of any kind and on any port. So whatever
    // lies between is copied, up to the IP header that leads to the header that it names.
    const Level tunnel{outer, frame};
    const std::size_t least_size = tunnel.ends.protocol == ip_protocol::udp ? udp_header_size : 0;
    for (std::size_t at = tunnel.content_at + least_size; at < joint.header_at; at += 2) {
        const Layer content{.bytes = after(frame, at), .link = LinkType::raw};
        const Packet inner = decode_outside_of_tunnels(content);
        if (!ends_in(inner, frame, joint)) continue;
        JoinedFrame joined{frame, inner, joint.segment_size};
        joined.tunnel_ = tunnel;
        return joined;
    }
    return std::nullopt;
}

JoinedFrame::JoinedFrame(Bytes frame, const Packet& joined, std::size_t segment_size)
    : joined_{joined, frame},
      headers_{first(frame, place_in(frame, joined.payload))},
      payload_{joined.payload},
      segment_size_{segment_size},
      tcp_{joined.tcp} {}

Bytes JoinedFrame::append_packet(std::size_t index, ByteBuffer& out) const {
    const std::size_t start = out.size();
    const std::size_t offset = index * segment_size_;
    out.append(headers_);
    out.append(first(after(payload_, offset), segment_size_));
    const std::span<char> packet = out.writable().subspan(start);
    if (joined_.ends.protocol == ip_protocol::tcp) {
        const std::span<char> header = packet.subspan(joined_.content_at);
        store_be16(header, 4, (tcp_.sequence + offset) >> 16U);
        store_be16(header, 6, tcp_.sequence + offset);
        unsigned flags = tcp_.flags;
        if (index > 0) flags &= ~unsigned{tcp_flag::cwr};  // RFC 3168, section 6.1.2
        if (index + 1 < count()) flags &= ~unsigned{tcp_flag::fin | tcp_flag::psh};
        header[13] = static_cast<char>(flags);
    }
    joined_.mend(packet, index);
    if (tunnel_) tunnel_->mend(packet, index);
    return after(out.view(), start);
}

JoinedFrame::Level::Level(const Packet& packet, Bytes frame)
    : ends{packet.ends},
      ip_at{place_in(frame, packet.ip.header)},
      content_at{place_in(frame, packet.ip.content)},
      id{static_cast<std::uint16_t>(packet.ip.id)},
      is_in_pppoe{packet.headers.has("pppoe")} {}

void JoinedFrame::Level::mend(std::span<char> packet, std::size_t index) const {
    const std::span<char> datagram = packet.subspan(ip_at);
    const std::span<char> content = packet.subspan(content_at);
    if (is_in_pppoe) store_be16(packet, ip_at - 4, datagram.size() + 2);  // RFC 2516, section 4
    if (ends.source.version == 4) {
        store_be16(datagram, 2, datagram.size());
        store_be16(datagram, 4, id + index);
        store_checksum(datagram.first(content_at - ip_at), 10);
    } else {
        store_be16(datagram, 4, datagram.size() - ipv6_header_size);
    }
    const std::uint16_t pseudo_sum = pseudo_header_sum(ends, content.size());
    if (ends.protocol == ip_protocol::tcp) {
        store_checksum(content, 16, pseudo_sum);
    } else if (ends.protocol == ip_protocol::udp) {
        store_be16(content, 4, content.size());
        if (content[6] != 0 || content[7] != 0) store_checksum(content, 6, pseudo_sum);
    } else if (ends.protocol == ip_protocol::gre && (octet(content[0]) & 0x80U) != 0) {
        store_checksum(content, 4);  // RFC 2784, section 2.5
    }
}

}  // namespace hornbill
