// The decoders of single headers, for this folder's own use. Each notes what it finds in the packet
// and says what follows; none calls another, so nesting cannot exhaust the stack.
#pragma once

#include "base/cursor.h"
#include "decode/packet.h"

namespace hornbill {

namespace ether_type {
inline constexpr std::uint16_t ipv4 = 0x0800, arp = 0x0806, ethernet = 0x6558, vlan = 0x8100,
                               ipv6 = 0x86dd, ppp = 0x880b, mpls = 0x8847, mpls_multicast = 0x8848,
                               pppoe_discovery = 0x8863, pppoe_session = 0x8864,
                               service_vlan = 0x88a8, erspan = 0x88be, ieee802_1ah = 0x88e7,
                               fabric_path = 0x8903, vn_tag = 0x8926, e_tag = 0x893f, nsh = 0x894f,
                               old_service_vlan = 0x9100;

constexpr bool is_vlan(std::uint16_t type) {
    return type == vlan || type == service_vlan || type == old_service_vlan;
}
}  // namespace ether_type

inline constexpr std::size_t ethernet_header_size = 14, ipv4_header_size = 20,
                             ipv6_header_size = 40, ipv6_fragment_header_size = 8,
                             tcp_header_size = 20, udp_header_size = 8;

struct DecodeStep {
    Header next = Header::none;
    Bytes rest;
};

// Decoding ends at something unusual.
inline DecodeStep stop(Packet& packet, DecodeEvent event) {
    packet.events.raise(event);
    return {};
}

inline void mark_invalid(Packet& packet, DecodeEvent event) {
    packet.events.raise(event);
    packet.headers.raise("invalid");
}

// Decoding ends at something malformed.
inline DecodeStep reject(Packet& packet, DecodeEvent event) {
    mark_invalid(packet, event);
    return {};
}

constexpr unsigned ip_version_of(Bytes datagram) { return Cursor{datagram}.u8() >> 4U; }

// link.cpp
DecodeStep follow_ether_type(std::uint16_t type, Bytes rest, Packet& packet);
DecodeStep decode_ethernet(Bytes bytes, Packet& packet);
DecodeStep decode_sll(Bytes bytes, Packet& packet);
DecodeStep decode_sll2(Bytes bytes, Packet& packet);
DecodeStep decode_loopback(Bytes bytes, Packet& packet);
DecodeStep decode_raw(Bytes bytes, Packet& packet);
DecodeStep decode_cisco_hdlc(Bytes bytes, Packet& packet);
DecodeStep decode_nflog(Bytes bytes, Packet& packet);
DecodeStep decode_arp(Bytes bytes, Packet& packet);

// wireless.cpp
DecodeStep decode_ppi(Bytes bytes, Packet& packet);
DecodeStep decode_prism(Bytes bytes, Packet& packet);
DecodeStep decode_radiotap(Bytes bytes, Packet& packet);
DecodeStep decode_ieee802_11(Bytes bytes, Packet& packet);

// tags.cpp
DecodeStep decode_vlan(Bytes bytes, Packet& packet);
DecodeStep decode_ieee802_1ah(Bytes bytes, Packet& packet);
DecodeStep decode_vn_tag(Bytes bytes, Packet& packet);
DecodeStep decode_e_tag(Bytes bytes, Packet& packet);
DecodeStep decode_fabric_path(Bytes bytes, Packet& packet);
DecodeStep decode_mpls(Bytes bytes, Packet& packet);
DecodeStep decode_nsh(Bytes bytes, Packet& packet);
DecodeStep decode_erspan_1(Bytes bytes, Packet& packet);
DecodeStep decode_erspan_2(Bytes bytes, Packet& packet);

// ppp.cpp
DecodeStep decode_ppp(Bytes bytes, Packet& packet);
DecodeStep decode_van_jacobson(Bytes bytes, Packet& packet);
DecodeStep decode_pppoe_discovery(Bytes bytes, Packet& packet);
DecodeStep decode_pppoe_session(Bytes bytes, Packet& packet);

// ipv4.cpp, ipv6.cpp
DecodeStep decode_ipv4(Bytes bytes, Packet& packet);
DecodeStep decode_ipv6(Bytes bytes, Packet& packet);
// For the sound headers of an IPv6 packet: where the last of them names its successor.
std::size_t last_next_header_offset(Bytes headers);

// transport.cpp, icmp.cpp
DecodeStep decode_tcp(Bytes bytes, Packet& packet);
DecodeStep decode_udp(Bytes bytes, Packet& packet);
DecodeStep decode_sctp(Bytes bytes, Packet& packet);
DecodeStep decode_esp(Bytes bytes, Packet& packet);
DecodeStep decode_icmpv4(Bytes bytes, Packet& packet);
DecodeStep decode_icmpv6(Bytes bytes, Packet& packet);

// tunnels.cpp. Only its port suggests that a UDP payload is a tunnel, so the last three return
// whether it is one.
DecodeStep decode_gre(Bytes bytes, Packet& packet);
bool recognize_vxlan(Packet& packet);
bool recognize_geneve(Packet& packet);
bool recognize_teredo(Packet& packet);

}  // namespace hornbill
