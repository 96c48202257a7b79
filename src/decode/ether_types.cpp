// What follows an ethertype, wherever one occurs.
#include <algorithm>
#include <array>
#include <optional>

#include "decode/headers.h"

namespace hornbill {
namespace {

// What switches and hosts say to their neighbours. It holds no one's traffic.
constexpr auto control_ether_types = std::to_array<std::uint16_t>({
    0x0842,                  // wake-on-LAN
    0x2000,                  // CDP, over HDLC and GRE
    0x22ea, 0x88f5, 0x88f6,  // MSRP, MVRP, MMRP
    0x22f4, 0xfefe,          // IS-IS
    0x6001, 0x6002,          // DEC MOP, which Cisco's routers still send
    0x8035, 0x80f3,          // RARP and SLARP, AppleTalk ARP
    0x8808, 0x8809,          // flow control, LACP
    0x886d, 0x886f, 0x8922,  // the heartbeats of Intel's teams, Microsoft's clusters and VMware
    0x8874, 0x8899, 0x9000,  // loop detection
    0x887b, 0x88e1, 0x8912,  // HomePlug
    0x888e, 0x88c7, 0x890d,  // 802.1X and 802.11 authentication
    0x88cc, 0x88d9, 0x893a,  // LLDP, LLTD, IEEE 1905
    0x88e3, 0x88fb, 0x8902,  // the supervision of rings and links
    0x88f7,                  // PTP
    0x8914,                  // FCoE initialisation
});

// Not STP, IS-IS or the vendors' protocols under SNAP, but SNA, IPX (twice) and NetBEUI.
constexpr Bytes llc_traffic_saps = "\x04\xe0\xff\xf0";

// IEEE 802.3, 3.2.6: a small number is a length, and LLC follows. Cooked captures write 4 for that.
constexpr bool is_llc(std::uint16_t type) { return type <= 1500 || type == ether_type::jumbo_llc; }

// IEEE 802.1AE, 9.3. The check value at the end needs no removing, since IP has its own length.
std::optional<Typed> inside_macsec(Bytes bytes) {
    constexpr std::uint8_t has_channel = 0x20, encrypted = 0x08;
    Cursor in{bytes};
    const std::uint8_t control = in.u8();
    in.skip((control & has_channel) != 0 ? 13 : 5);
    const std::uint16_t type = in.be16();
    if (in.overrun() || (control & encrypted) != 0) return std::nullopt;
    return Typed{type, in.rest()};
}

std::optional<Typed> inside_tag(Bytes bytes, std::size_t tag_size) {
    Cursor in{after(bytes, tag_size)};
    const std::uint16_t type = in.be16();
    if (in.overrun()) return std::nullopt;
    return Typed{type, in.rest()};
}

// For the headers that have neither counters nor events, and only lead to another ethertype.
std::optional<Typed> inside_plain_header(Typed outer) {
    if (is_llc(outer.type)) return inside_llc(outer.rest);
    switch (outer.type) {
        case ether_type::macsec: return inside_macsec(outer.rest);
        case ether_type::cisco_metadata: return inside_tag(outer.rest, 6);
        case ether_type::hsr:
        case ether_type::redundancy_tag: return inside_tag(outer.rest, 4);
        default: return std::nullopt;
    }
}

constexpr Header header_of_ether_type(std::uint16_t type) {
    if (ether_type::is_vlan(type)) return Header::vlan;
    switch (type) {
        case ether_type::ipv4: return Header::ipv4;
        case ether_type::ipv6: return Header::ipv6;
        case ether_type::arp: return Header::arp;
        case ether_type::ethernet: return Header::ethernet;
        case ether_type::ieee802_1ah: return Header::ieee802_1ah;
        case ether_type::vn_tag: return Header::vn_tag;
        case ether_type::e_tag: return Header::e_tag;
        case ether_type::fabric_path: return Header::fabric_path;
        case ether_type::mpls:
        case ether_type::mpls_multicast: return Header::mpls;
        case ether_type::nsh: return Header::nsh;
        case ether_type::erspan_3: return Header::erspan_3;
        case ether_type::ppp: return Header::ppp;
        case ether_type::pppoe_discovery: return Header::pppoe_discovery;
        case ether_type::pppoe_session: return Header::pppoe_session;
        default: return Header::none;
    }
}

Undecoded traffic_of_unknown_type(Typed content) {
    using Kind = Undecoded::Kind;
    if (content.type == ether_type::macsec) return {Kind::encrypted_macsec};
    if (is_llc(content.type)) {
        const std::uint8_t sap = Cursor{content.rest}.u8();
        if (llc_traffic_saps.find(static_cast<char>(sap)) == Bytes::npos) return {};
        return {Kind::llc_sap, sap};
    }
    if (std::ranges::find(control_ether_types, content.type) != control_ether_types.end())
        return {};
    return {Kind::ether_type, content.type};
}

}  // namespace

// SNAP is RFC 1042, or IEEE 802.1H with the other organisation code. IP also has a SAP of its own.
std::optional<Typed> inside_llc(Bytes bytes) {
    if (bytes.starts_with("\x06\x06\x03")) return Typed{ether_type::ipv4, after(bytes, 3)};
    Cursor in{bytes};
    const std::uint32_t saps_and_control = in.be24();
    const std::uint32_t organisation = in.be24();
    const std::uint16_t type = in.be16();
    if (in.overrun() || saps_and_control != 0xaaaa03 || (organisation != 0 && organisation != 0xf8))
        return std::nullopt;
    return Typed{type, in.rest()};
}

EtherContent look_up_ether_type(Typed content) {
    while (const std::optional<Typed> inner = inside_plain_header(content)) content = *inner;
    const Header next = header_of_ether_type(content.type);
    return {next, content.rest,
            next == Header::none ? traffic_of_unknown_type(content) : Undecoded{}};
}

DecodeStep follow_ether_type(std::uint16_t type, Bytes rest, Packet& packet) {
    if (type == ether_type::ipv4) [[likely]]
        return {Header::ipv4, rest};
    if (type == ether_type::ipv6) return {Header::ipv6, rest};
    const EtherContent content = look_up_ether_type({type, rest});
    if (content.next != Header::none) return {content.next, content.rest};
    packet.undecoded = content.undecoded;
    packet.headers.raise("unknown_ethertype");
    return stop(packet, "ethernet.unknown_ethertype");
}

}  // namespace hornbill
