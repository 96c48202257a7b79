// GRE, and the tunnels over UDP.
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

Header header_in_gre(GreHeader header) {
    switch (header.protocol) {
        case ether_type::ipv4: return Header::ipv4;
        case ether_type::ipv6: return Header::ipv6;
        case ether_type::ppp: return Header::ppp;
        case ether_type::vlan: return Header::vlan;
        case ether_type::ethernet: return Header::ethernet;
        case ether_type::arp: return Header::arp;
        case ether_type::erspan:
            return header.has(gre_bits::sequence) ? Header::erspan_2 : Header::erspan_1;
        default: return Header::none;
    }
}

bool are_whole_geneve_options(Bytes options) {
    Cursor in{options};
    while (!in.empty()) in.skip(std::size_t{4} * (in.be32() & 0x1fU));
    return !in.overrun();
}

// Opens the tunnel for IP. ARP is expected too, but holds nothing for rules.
void open_overlay(std::uint16_t type, Tunnel tunnel, DecodeEvent unknown_type, Packet& packet) {
    if (type == ether_type::ipv4) tunnel.start = Header::ipv4;
    if (type == ether_type::ipv6) tunnel.start = Header::ipv6;
    if (tunnel.start == Header::none && type != ether_type::arp) mark_invalid(packet, unknown_type);
    packet.tunnel = tunnel;
}

}  // namespace

DecodeStep decode_gre(Bytes bytes, Packet& packet) {
    packet.headers.raise("gre");
    Cursor in{bytes};
    const GreHeader header{.bits = in.be16(), .protocol = in.be16()};
    if (in.overrun()) return reject(packet, "gre.pkt_too_small");
    const unsigned version = header.bits & gre_bits::version;
    if (version > 1) return reject(packet, "gre.wrong_version");
    if (const auto fault =
            version == 0 ? skip_gre_fields(header, in) : skip_pptp_fields(header, in))
        return reject(packet, *fault);
    packet.tunnel = {in.rest(), header_in_gre(header), Origin::gre};
    return {};
}

// RFC 7348, section 5. As in Suricata, the inner layer starts after its Ethernet header.
bool recognize_vxlan(Packet& packet) {
    Cursor in{packet.payload};
    const bool has_identifier = (in.u8() & 0x08U) != 0;
    in.skip(6);
    const std::uint8_t reserved = in.u8();
    in.skip(12);
    const std::uint16_t type = in.be16();
    if (in.overrun() || !has_identifier || reserved != 0) return false;
    packet.headers.raise("vxlan");
    const Header start = ether_type::is_vlan(type) ? Header::vlan : Header::none;
    open_overlay(type, {in.rest(), start, Origin::vxlan}, "vxlan.unknown_payload_type", packet);
    return true;
}

// RFC 8926, section 3.4.
bool recognize_geneve(Packet& packet) {
    Cursor in{packet.payload};
    const std::uint8_t version_and_length = in.u8();
    const unsigned reserved_flags = in.u8() & 0x3fU;
    const std::uint16_t type = in.be16();
    const std::uint32_t reserved = in.be32() & 0xffU;
    const Bytes options = in.take(std::size_t{4} * (version_and_length & 0x3fU));
    if (in.overrun() || version_and_length >> 6U != 0 || reserved_flags != 0 || reserved != 0 ||
        !are_whole_geneve_options(options))
        return false;
    packet.headers.raise("geneve");
    const Header start = type == ether_type::ethernet ? Header::ethernet : Header::none;
    open_overlay(type, {in.rest(), start, Origin::geneve}, "geneve.unknown_payload_type", packet);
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

}  // namespace hornbill
