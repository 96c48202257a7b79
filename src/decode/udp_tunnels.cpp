// The tunnels over UDP.
#include <array>

#include "decode/headers.h"

namespace hornbill {
namespace {

bool are_whole_geneve_options(Bytes options) {
    Cursor in{options};
    while (!in.empty()) in.skip(std::size_t{4} * (in.be32() & 0x1fU));
    return !in.overrun();
}

// Receivers ignore the reserved bits, so those count only against a payload of no known type.
// ARP is expected, but holds nothing for rules.
bool open_overlay(Typed typed, bool has_reserved_bits, Origin origin, DecodeEvent unknown_type,
                  Packet& packet) {
    const EtherContent content = look_up_ether_type(typed);
    if (content.next == Header::none) {
        if (has_reserved_bits) return false;
        mark_invalid(packet, unknown_type);
    }
    packet.undecoded = content.undecoded;
    packet.tunnel = {content.rest, content.next == Header::arp ? Header::none : content.next,
                     origin};
    return true;
}

bool open_udp_tunnel(Bytes content, Header start, Packet& packet) {
    packet.tunnel = {content, start, Origin::udp_tunnel};
    return true;
}

bool leave_udp_tunnel_shut(std::uint16_t port, Packet& packet) {
    packet.undecoded = {Undecoded::Kind::udp_port, port};
    return open_udp_tunnel({}, Header::none, packet);
}

}  // namespace

// RFC 7348, section 5. The inner layer starts after its Ethernet header, which shows in the byte
// counts and packets that Suricata logs.
bool recognize_vxlan(Packet& packet) {
    Cursor in{packet.payload};
    const bool has_identifier = (in.u8() & 0x08U) != 0;
    in.skip(6);
    const std::uint8_t reserved = in.u8();
    in.skip(12);
    const std::uint16_t type = in.be16();
    if (in.overrun() || !has_identifier ||
        !open_overlay({type, in.rest()}, reserved != 0, Origin::vxlan, "vxlan.unknown_payload_type",
                      packet))
        return false;
    packet.headers.raise("vxlan");
    return true;
}

// On a port that `decoder.vxlan.ports` leaves out.
bool recognize_unlisted_vxlan(Packet& packet) {
    Cursor in{packet.payload};
    const std::uint32_t flags = in.be32();
    in.skip(4 + ethernet_header_size);
    return !in.overrun() && flags == 0x08000000 &&
           leave_udp_tunnel_shut(udp_port::linux_vxlan, packet);
}

// draft-ietf-nvo3-vxlan-gpe, section 3.2.
bool recognize_vxlan_gpe(Packet& packet) {
    constexpr std::array headers{Header::ipv4, Header::ipv6, Header::ethernet, Header::nsh,
                                 Header::mpls};
    Cursor in{packet.payload};
    const std::uint8_t flags = in.u8();
    const std::uint32_t next_protocol = in.be24();
    in.skip(4);
    if (in.overrun() || (flags & 0xfcU) != 0x0c || next_protocol - 1 >= headers.size())
        return false;
    return open_udp_tunnel(in.rest(), headers[next_protocol - 1], packet);
}

// RFC 8926, section 3.4.
bool recognize_geneve(Packet& packet) {
    Cursor in{packet.payload};
    const std::uint8_t version_and_length = in.u8();
    const unsigned reserved_flags = in.u8() & 0x3fU;
    const std::uint16_t type = in.be16();
    const std::uint32_t reserved = in.be32() & 0xffU;
    const Bytes options = in.take(std::size_t{4} * (version_and_length & 0x3fU));
    if (in.overrun() || version_and_length >> 6U != 0 || !are_whole_geneve_options(options) ||
        !open_overlay({type, in.rest()}, (reserved_flags | reserved) != 0, Origin::geneve,
                      "geneve.unknown_payload_type", packet))
        return false;
    packet.headers.raise("geneve");
    return true;
}

// RFC 4380, section 5.1.1. Teredo has no header, so the payload must look just like IPv6.
bool recognize_teredo(Packet& packet) {
    const bool has_origin_indication = packet.payload.starts_with(Bytes{"\0\0", 2});
    const Bytes datagram = after(packet.payload, has_origin_indication ? 8 : 0);
    Cursor in{after(datagram, 4)};
    const std::uint16_t length = in.be16();
    in.skip(1);
    const std::uint8_t hop_limit = in.u8();
    if (ip_version_of(datagram) != 6 || hop_limit == 0 ||
        datagram.size() != ipv6_header_size + length)
        return false;
    packet.tunnel = {datagram, Header::ipv6, Origin::teredo};
    return true;
}

// 3GPP TS 29.281, section 5.
bool recognize_gtp(Packet& packet) {
    constexpr std::uint8_t version_1 = 0x30, has_extension = 0x04, user_data = 0xff;
    Cursor in{packet.payload};
    const std::uint8_t flags = in.u8();
    const std::uint8_t type = in.u8();
    in.skip(6);
    if ((flags & 0xf0U) != version_1 || type != user_data) return false;
    const std::uint32_t options = (flags & 7U) != 0 ? in.be32() : 0;
    for (bool more = (flags & has_extension) != 0 && (options & 0xffU) != 0; more;) {
        const std::size_t words = in.u8();
        if (words == 0) return false;
        in.skip((4 * words) - 2);
        more = in.u8() != 0;
    }
    if (in.overrun()) return false;
    switch (ip_version_of(in.rest())) {
        case 4: return open_udp_tunnel(in.rest(), Header::ipv4, packet);
        case 6: return open_udp_tunnel(in.rest(), Header::ipv6, packet);
        default: return leave_udp_tunnel_shut(udp_port::gtp, packet);
    }
}

// Data messages: RFC 2661, section 3.1. In version 3 (RFC 3931) only the ends know the layout.
bool recognize_l2tp(Packet& packet) {
    constexpr unsigned has_length = 0x4000, has_sequence = 0x0800, has_offset = 0x0200,
                       priority = 0x0100;
    Cursor in{packet.payload};
    const unsigned flags = in.be16();
    if (flags == 3)
        return in.be16() == 0 && !in.empty() && leave_udp_tunnel_shut(udp_port::l2tp, packet);
    if ((flags & ~(has_length | has_sequence | has_offset | priority)) != 2) return false;
    if ((flags & has_length) != 0) in.skip(2);
    in.skip((flags & has_sequence) != 0 ? 8 : 4);
    if ((flags & has_offset) != 0) in.skip(in.be16());
    return !in.overrun() && open_udp_tunnel(in.rest(), Header::ppp, packet);
}

// The data channel: RFC 5415, section 4.3. Vendors differ in how they write native 802.11 frames.
bool recognize_capwap(Packet& packet) {
    constexpr std::uint32_t native_frame = 0x100, fragment = 0x80, keepalive = 0x08;
    const std::uint32_t word = Cursor{packet.payload}.be32();
    const std::size_t size = std::size_t{4} * (word >> 19U);  // with the preamble, which is zero
    const bool is_for_wifi = (word >> 9U & 0x1fU) == 1;
    if (word >> 24U != 0 || size < 8 || size >= packet.payload.size() || !is_for_wifi ||
        (word & keepalive) != 0)
        return false;
    if ((word & (native_frame | fragment)) != 0)
        return leave_udp_tunnel_shut(udp_port::capwap, packet);
    return open_udp_tunnel(after(packet.payload, size), Header::ethernet, packet);
}

// How MikroTik's routers mirror traffic: a version, a direction, a link type, and tagged fields.
bool recognize_tzsp(Packet& packet) {
    constexpr std::uint8_t padding = 0, end = 1;
    constexpr std::uint16_t ethernet = 1;
    Cursor in{packet.payload};
    if ((in.be16() & 0xfffeU) != 0x0100) return false;
    const std::uint16_t link = in.be16();
    for (std::uint8_t tag = in.u8(); tag != end && !in.overrun(); tag = in.u8())
        if (tag != padding) in.skip(in.u8());
    if (in.overrun() || link > UINT8_MAX) return false;
    return link == ethernet ? open_udp_tunnel(in.rest(), Header::ethernet, packet)
                            : leave_udp_tunnel_shut(udp_port::tzsp, packet);
}

// RFC 8086, section 3.3.
bool recognize_gre_in_udp(Packet& packet) {
    constexpr unsigned checksum_key_and_sequence = 0xb000;
    return packet.ends.destination_port == udp_port::gre &&
           (Cursor{packet.payload}.be16() & ~checksum_key_and_sequence) == 0 &&
           open_udp_tunnel(packet.payload, Header::gre, packet);
}

// RFC 7510, section 3.
bool recognize_mpls_in_udp(Packet& packet) {
    return packet.ends.destination_port == udp_port::mpls &&
           open_udp_tunnel(packet.payload, Header::mpls, packet);
}

}  // namespace hornbill
