// The headers that captures start with, and ARP.
#include "decode/headers.h"

namespace hornbill {
namespace {

// Systems agree on AF_INET, and each has its own AF_INET6.
constexpr Header header_of_address_family(std::uint32_t family) {
    switch (family) {
        case 2: return Header::ipv4;
        case 10:                       // Linux
        case 23:                       // Windows
        case 24:                       // NetBSD, OpenBSD
        case 26:                       // Solaris
        case 28:                       // FreeBSD
        case 30: return Header::ipv6;  // macOS
        default: return Header::none;
    }
}

// For small numbers in the byte order of the host that made the capture.
std::uint16_t small_number(Cursor& in, bool big_endian) {
    return big_endian ? in.be16() : in.le16();
}

}  // namespace

Header first_header_or_give_up(LinkType link, Packet& packet) {
    const Header header = first_header(link);
    if (header == Header::none)
        give_up(packet, {Undecoded::Kind::link_type, static_cast<std::uint16_t>(link)});
    return header;
}

DecodeStep decode_ethernet(Bytes bytes, Packet& packet) {
    packet.headers.raise("ethernet");
    if (bytes.size() < ethernet_header_size) return reject(packet, "ethernet.pkt_too_small");
    packet.ethernet = first(bytes, ethernet_header_size);
    Cursor in{bytes};
    in.skip(12);
    const std::uint16_t type = in.be16();
    return follow_ether_type(type, in.rest(), packet);
}

DecodeStep decode_sll(Bytes bytes, Packet& packet) {
    packet.headers.raise("sll");
    Cursor in{bytes};
    in.skip(14);
    const std::uint16_t type = in.be16();
    if (in.overrun()) return reject(packet, "sll.pkt_too_small");
    return follow_ether_type(type, in.rest(), packet);
}

DecodeStep decode_sll2(Bytes bytes, Packet& packet) {
    packet.headers.raise("sll2");
    Cursor in{bytes};
    const std::uint16_t type = in.be16();
    in.skip(18);
    if (in.overrun()) return reject(packet, "sll2.pkt_too_small");
    return follow_ether_type(type, in.rest(), packet);
}

DecodeStep decode_loopback(Bytes bytes, Packet& packet) {
    packet.headers.raise("null");
    Cursor in{bytes};
    // The family is a small number, in the byte order of the host that made the capture.
    const std::uint32_t family = bytes.starts_with('\0') ? in.be32() : in.le32();
    if (in.overrun()) return reject(packet, "ltnull.pkt_too_small");
    const Header next = header_of_address_family(family);
    if (next == Header::none)
        return give_up(packet,
                       {Undecoded::Kind::address_family, static_cast<std::uint16_t>(family)},
                       "ltnull.unsupported_type");
    return {next, in.rest()};
}

DecodeStep decode_raw(Bytes bytes, Packet& packet) {
    packet.headers.raise("raw");
    if (bytes.size() < ipv4_header_size) return reject(packet, "ipv4.pkt_too_small");
    switch (ip_version_of(bytes)) {
        case 4: return {Header::ipv4, bytes};
        case 6: return {Header::ipv6, bytes};
        default: return stop(packet, "ipraw.invalid_ip_version");
    }
}

DecodeStep decode_cisco_hdlc(Bytes bytes, Packet& packet) {
    packet.headers.raise("chdlc");
    Cursor in{bytes};
    in.skip(2);
    const std::uint16_t type = in.be16();
    if (in.overrun()) return reject(packet, "chdlc.pkt_too_small");
    return follow_ether_type(type, in.rest(), packet);
}

// Netlink attributes, of which one is the IP packet. Without it, this is a raw packet of no bytes.
DecodeStep decode_nflog(Bytes bytes, Packet& /*packet*/) {
    constexpr std::uint16_t payload_attribute = 9;
    Cursor in{after(bytes, 4)};
    // The first attribute's type is below 256, which gives away the byte order of the host.
    const bool big_endian = after(in.rest(), 2).starts_with('\0');
    while (!in.empty()) {
        const std::uint16_t size = small_number(in, big_endian);
        const std::uint16_t type = small_number(in, big_endian);
        if (size < 4) break;
        if (type == payload_attribute) return {Header::raw, first(in.rest(), size - 4U)};
        in.skip((size - std::size_t{1}) / 4 * 4);  // the value, padded to four bytes
    }
    return {Header::raw, {}};
}

// RFC 826, and RFC 903 for operations 3 and 4.
DecodeStep decode_arp(Bytes bytes, Packet& packet) {
    packet.headers.raise("arp");
    Cursor in{bytes};
    const std::uint16_t hardware = in.be16();
    const std::uint16_t protocol = in.be16();
    const std::uint8_t hardware_size = in.u8();
    const std::uint8_t protocol_size = in.u8();
    const std::uint16_t operation = in.be16();
    if (in.overrun()) return reject(packet, "arp.pkt_too_small");
    if (hardware != 1) return reject(packet, "arp.unsupported_hardware");
    if (protocol != ether_type::ipv4) return reject(packet, "arp.unsupported_protocol");
    if (in.remaining() < 20) return reject(packet, "arp.invalid_pkt");
    if (hardware_size != 6) return reject(packet, "arp.invalid_hardware_size");
    if (protocol_size != 4) return reject(packet, "arp.invalid_protocol_size");
    if (operation < 1 || operation > 4) return reject(packet, "arp.unsupported_opcode");
    packet.transport_header = bytes;
    return {};
}

}  // namespace hornbill
