// GRE, and the other tunnels straight over IP.
#include "decode/headers.h"

namespace hornbill {
namespace {

// RFC 1701, and RFC 2637, section 4.1, for version 1.
namespace gre_bits {
constexpr std::uint16_t checksum = 0x8000, routing = 0x4000, key = 0x2000, sequence = 0x1000,
                        strict_route = 0x0800, recursion = 0x0700, acknowledgement = 0x0080,
                        reserved = 0x0078, version = 0x0007;
}  // namespace gre_bits

struct GreHeader {
    std::uint16_t bits, protocol;

    bool has(std::uint16_t mask) const { return (bits & mask) != 0; }
};

// These two move the cursor past the optional fields, or return what is wrong.

std::optional<DecodeEvent> skip_gre_fields(GreHeader header, Cursor& in) {
    if (header.has(gre_bits::recursion)) return DecodeEvent{"gre.version0_recur"};
    if (header.has(gre_bits::reserved)) return DecodeEvent{"gre.version0_flags"};
    if (header.has(gre_bits::checksum | gre_bits::routing)) in.skip(4);
    if (header.has(gre_bits::key)) in.skip(4);
    if (header.has(gre_bits::sequence)) in.skip(4);
    if (in.overrun()) return DecodeEvent{"gre.version0_hdr_too_big"};

    for (bool more_routes = header.has(gre_bits::routing); more_routes;) {
        const std::uint16_t family = in.be16();
        in.skip(1);
        const Bytes route = in.take(in.u8());
        if (in.overrun()) return DecodeEvent{"gre.version0_malformed_sre_hdr"};
        more_routes = family != 0 || !route.empty();
    }
    return std::nullopt;
}

std::optional<DecodeEvent> skip_pptp_fields(GreHeader header, Cursor& in) {
    if (header.has(gre_bits::checksum)) return DecodeEvent{"gre.version1_chksum"};
    if (header.has(gre_bits::routing)) return DecodeEvent{"gre.version1_route"};
    if (header.has(gre_bits::strict_route)) return DecodeEvent{"gre.version1_ssr"};
    if (header.has(gre_bits::recursion)) return DecodeEvent{"gre.version1_recur"};
    if (header.has(gre_bits::reserved)) return DecodeEvent{"gre.version1_flags"};
    if (header.protocol != ether_type::ppp) return DecodeEvent{"gre.version1_wrong_protocol"};
    if (!header.has(gre_bits::key)) return DecodeEvent{"gre.version1_no_key"};
    const std::uint16_t payload_length = in.be16();
    in.skip(2);
    if (header.has(gre_bits::sequence)) in.skip(4);
    if (header.has(gre_bits::acknowledgement)) in.skip(4);
    if (in.overrun()) return DecodeEvent{"gre.version1_hdr_too_big"};
    if (payload_length == 0) in.skip(in.remaining());  // a bare acknowledgement
    return std::nullopt;
}

EtherContent content_of_gre(GreHeader header, Bytes rest) {
    constexpr std::uint16_t keepalive = 0, osi = 0xfe, nhrp = 0x2001;
    switch (header.protocol) {
        case keepalive:
        case osi:
        case nhrp: return {Header::none, rest};
        case ether_type::erspan:
            return {header.has(gre_bits::sequence) ? Header::erspan_2 : Header::erspan_1, rest};
        case ether_type::wccp:  // version 2 adds a redirect header
            return {Header::raw, after(rest, ip_version_of(rest) == 4 ? 0 : 4)};
        default: break;
    }
    const Undecoded unknown{Undecoded::Kind::gre_protocol, header.protocol};
    if (header.protocol < ether_type::ipv4) return {Header::none, rest, unknown};
    EtherContent content = look_up_ether_type({header.protocol, rest});
    if (content.undecoded == Undecoded{Undecoded::Kind::ether_type, header.protocol})
        content.undecoded = unknown;
    return content;
}

// RFC 4302, section 2. In transport mode there is no inner header to make a layer of.
void open_authentication_header(Packet& packet) {
    Cursor in{packet.ip.content};
    const std::uint8_t next = in.u8();
    in.skip((std::size_t{4} * in.u8()) + 6);
    if (next == ip_protocol::ipv4 || next == ip_protocol::ipv6) {
        packet.tunnel = {in.rest(), next == ip_protocol::ipv4 ? Header::ipv4 : Header::ipv6,
                         Origin::ipv4_tunnel};
    } else if (next == ip_protocol::tcp || next == ip_protocol::udp || next == ip_protocol::gre ||
               next == ip_protocol::icmp) {
        packet.undecoded = {Undecoded::Kind::ip_protocol, ip_protocol::ah};
    }
}

}  // namespace

DecodeStep decode_gre(Bytes bytes, Packet& packet) {
    packet.headers.raise("gre");
    Cursor in{bytes};
    const GreHeader header{.bits = in.be16(), .protocol = in.be16()};
    if (in.overrun()) return reject(packet, "gre.pkt_too_small");
    const unsigned version = header.bits & gre_bits::version;
    if (version > 1) return reject(packet, "gre.wrong_version");
    packet.tunnel.origin = Origin::gre;
    if (version == 1 && header.protocol != ether_type::ppp)  // MikroTik's EoIP, for one
        packet.undecoded = {Undecoded::Kind::gre_protocol, header.protocol};
    if (const auto fault =
            version == 0 ? skip_gre_fields(header, in) : skip_pptp_fields(header, in))
        return reject(packet, *fault);
    const EtherContent content = content_of_gre(header, in.rest());
    packet.tunnel = {content.rest, content.next, Origin::gre};
    packet.undecoded = content.undecoded;
    return {};
}

bool open_ip_tunnel(Packet& packet) {
    const Bytes content = packet.ip.content;
    const Origin origin = packet.ip_version() == 4 ? Origin::ipv4_tunnel : Origin::ipv6_tunnel;
    switch (packet.ends.protocol) {
        case ip_protocol::ah: open_authentication_header(packet); break;
        // RFC 3378, RFC 8986 and RFC 4023.
        case ip_protocol::etherip:
            packet.tunnel = {after(content, 2), Header::ethernet, origin};
            break;
        case ip_protocol::ethernet: packet.tunnel = {content, Header::ethernet, origin}; break;
        case ip_protocol::mpls: packet.tunnel = {content, Header::mpls, origin}; break;
        case ip_protocol::ipcomp:
        case ip_protocol::l2tp:
            packet.undecoded = {Undecoded::Kind::ip_protocol, packet.ends.protocol};
            break;
        default: break;
    }
    return packet.has_inner_layer();
}

}  // namespace hornbill
