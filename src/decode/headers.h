// The decoders of single headers, for this folder's own use. Each notes what it finds in the packet
// and says what follows; none calls another, so nesting cannot exhaust the stack.
#pragma once

#include <optional>

#include "base/cursor.h"
#include "decode/packet.h"

namespace hornbill {

namespace ether_type {
inline constexpr std::uint16_t ipv4 = 0x0800, arp = 0x0806, erspan_3 = 0x22eb, ethernet = 0x6558,
                               vlan = 0x8100, ipv6 = 0x86dd, ppp = 0x880b, wccp = 0x883e,
                               mpls = 0x8847, mpls_multicast = 0x8848, pppoe_discovery = 0x8863,
                               pppoe_session = 0x8864, jumbo_llc = 0x8870, service_vlan = 0x88a8,
                               erspan = 0x88be, macsec = 0x88e5, ieee802_1ah = 0x88e7,
                               fabric_path = 0x8903, cisco_metadata = 0x8909, vn_tag = 0x8926,
                               hsr = 0x892f, e_tag = 0x893f, nsh = 0x894f, redundancy_tag = 0xf1c1;

// Vendors used the last two before there was a standard for the outer tag.
constexpr bool is_vlan(std::uint16_t type) {
    return type == vlan || type == service_vlan || type == 0x9100 || type == 0x9200;
}
}  // namespace ether_type

namespace udp_port {
inline constexpr std::uint16_t l2tp = 1701, gtp = 2152, gre = 4754, vxlan_gpe = 4790, capwap = 5247,
                               mpls = 6635, linux_vxlan = 8472, tzsp = 37008;
}  // namespace udp_port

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

// Decoding ends at traffic that it cannot reach.
inline DecodeStep give_up(Packet& packet, Undecoded what) {
    packet.undecoded = what;
    return {};
}

inline DecodeStep give_up(Packet& packet, Undecoded what, DecodeEvent event) {
    packet.events.raise(event);
    return give_up(packet, what);
}

constexpr unsigned ip_version_of(Bytes datagram) { return Cursor{datagram}.u8() >> 4U; }

// ether_types.cpp
struct Typed {
    std::uint16_t type;
    Bytes rest;
};
struct EtherContent {
    Header next;
    Bytes rest;
    Undecoded undecoded;  // only without a next header
};
std::optional<Typed> inside_llc(Bytes bytes);
EtherContent look_up_ether_type(Typed content);
DecodeStep follow_ether_type(std::uint16_t type, Bytes rest, Packet& packet);

// link.cpp
Header first_header_or_give_up(LinkType link, Packet& packet);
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
DecodeStep decode_erspan_3(Bytes bytes, Packet& packet);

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

// tunnels.cpp
DecodeStep decode_gre(Bytes bytes, Packet& packet);
// For the rarer protocols of IP. Returns whether it has opened one.
bool open_ip_tunnel(Packet& packet);

// udp_tunnels.cpp. Only its port suggests that a payload is a tunnel, so these return whether it is
// one.
bool recognize_vxlan(Packet& packet);
bool recognize_unlisted_vxlan(Packet& packet);
bool recognize_vxlan_gpe(Packet& packet);
bool recognize_geneve(Packet& packet);
bool recognize_teredo(Packet& packet);
bool recognize_gtp(Packet& packet);
bool recognize_l2tp(Packet& packet);
bool recognize_capwap(Packet& packet);
bool recognize_tzsp(Packet& packet);
bool recognize_gre_in_udp(Packet& packet);
bool recognize_mpls_in_udp(Packet& packet);

}  // namespace hornbill
