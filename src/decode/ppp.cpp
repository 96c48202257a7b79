// PPP (RFC 1661) and PPP over Ethernet (RFC 2516).
#include <algorithm>

#include "decode/headers.h"

namespace hornbill {
namespace {

// Link control, authentication and compression, which are expected.
constexpr auto ppp_control_protocols = std::to_array<std::uint16_t>(
    {0x00fd, 0x8021, 0x8057, 0x80fd, 0x8207, 0xc021, 0xc023, 0xc025, 0xc029, 0xc223});

// IPX, OSI, DECnet, AppleTalk and the like, and their control protocols.
constexpr auto ppp_foreign_protocols = std::to_array<std::uint16_t>(
    {0x0023, 0x0025, 0x0027, 0x0029, 0x002b, 0x002d, 0x0031, 0x0033, 0x0035, 0x0201,
     0x0231, 0x0233, 0x8023, 0x8025, 0x8027, 0x8029, 0x802b, 0x8033, 0x8035, 0x8281});

constexpr std::uint16_t ppp_ipv4 = 0x21, ppp_van_jacobson = 0x2f, ppp_ipv6 = 0x57, ppp_mpls = 0x281,
                        ppp_mpls_multicast = 0x283;

// From 0x4000 on there is only control (RFC 1661, section 2), as are IS-IS, STP and CDP.
constexpr bool carries_traffic(std::uint16_t protocol) {
    return protocol < 0x4000 && protocol != 0x23 && protocol != 0x201 && protocol != 0x207;
}

// An odd first byte is the whole of a compressed protocol field (RFC 1661, section 6.5).
std::uint16_t read_ppp_protocol(Cursor& in) {
    const bool compressed = (Cursor{in.rest()}.u8() & 1U) != 0;
    return compressed ? in.u8() : in.be16();
}

DecodeStep follow_ppp_protocol(std::uint16_t protocol, Bytes rest, Packet& packet) {
    switch (protocol) {
        case ppp_ipv4:
            if (rest.size() < ipv4_header_size) return reject(packet, "ppp.ip4_pkt_too_small");
            return {Header::ipv4, rest};
        case ppp_van_jacobson:
            if (rest.size() < ipv4_header_size) return reject(packet, "ppp.vju_pkt_too_small");
            if (ip_version_of(rest) != 4) return {};
            return {Header::van_jacobson, rest};
        case ppp_ipv6:
            if (rest.size() < ipv6_header_size) return reject(packet, "ppp.ip6_pkt_too_small");
            return {Header::ipv6, rest};
        case ppp_mpls:
        case ppp_mpls_multicast: return {Header::mpls, rest};
        default: break;
    }
    if (carries_traffic(protocol)) packet.undecoded = {Undecoded::Kind::ppp_protocol, protocol};
    if (std::ranges::binary_search(ppp_control_protocols, protocol)) return {};
    if (std::ranges::binary_search(ppp_foreign_protocols, protocol))
        return stop(packet, "ppp.unsup_proto");
    return reject(packet, "ppp.wrong_type");
}

}  // namespace

DecodeStep decode_ppp(Bytes bytes, Packet& packet) {
    packet.headers.raise("ppp");
    Cursor in{bytes};
    if (bytes.starts_with('\xff')) in.skip(2);  // address and control (RFC 1662, section 3.1)
    const std::uint16_t protocol = read_ppp_protocol(in);
    if (in.overrun()) return reject(packet, "ppp.pkt_too_small");
    return follow_ppp_protocol(protocol, in.rest(), packet);
}

// "Uncompressed TCP" has a connection number in place of IP's protocol (RFC 1144, section 3.2.3).
DecodeStep decode_van_jacobson(Bytes bytes, Packet& packet) {
    const DecodeStep step = decode_ipv4(bytes, packet);
    if (packet.ip_version() == 0 || packet.ip.is_fragment) return step;
    packet.ends.protocol = ip_protocol::tcp;
    packet.tunnel = {};
    return {Header::tcp, packet.ip.content};
}

DecodeStep decode_pppoe_discovery(Bytes bytes, Packet& packet) {
    constexpr Bytes codes = "\x09\x07\x19\x65\xa7";  // PADI, PADO, PADR, PADS, PADT
    packet.headers.raise("pppoe");
    Cursor in{after(bytes, 1)};
    const Bytes code = in.take(1);
    in.skip(2);
    const std::uint16_t length = in.be16();
    if (in.overrun()) return reject(packet, "pppoe.pkt_too_small");
    if (codes.find(code) == Bytes::npos) return reject(packet, "pppoe.wrong_code");
    if (length > in.remaining()) return reject(packet, "pppoe.malformed_tags");
    return {};
}

DecodeStep decode_pppoe_session(Bytes bytes, Packet& packet) {
    packet.headers.raise("pppoe");
    Cursor in{after(bytes, 4)};
    const std::uint16_t length = in.be16();
    const std::uint16_t protocol = read_ppp_protocol(in);
    if (in.overrun()) return reject(packet, "pppoe.pkt_too_small");
    if (length == 0) return {};
    return follow_ppp_protocol(protocol, in.rest(), packet);
}

}  // namespace hornbill
