// What switches and routers put between the link header and the network header.
#include "decode/headers.h"

namespace hornbill {
namespace {

// Returns false if there is no room for another.
bool add_vlan(Vlans& vlans, std::uint16_t tag) {
    if (vlans.count == vlans.ids.size()) return false;
    vlans.ids[vlans.count++] = tag & 0xfffU;
    return true;
}

DecodeStep follow_tag(Cursor in, Packet& packet, DecodeEvent too_small, DecodeEvent unknown_type) {
    const std::uint16_t type = in.be16();
    if (in.overrun()) return reject(packet, too_small);
    const DecodeStep step = follow_ether_type(type, in.rest(), packet);
    return step.next == Header::none ? reject(packet, unknown_type) : step;
}

bool looks_like_ethernet(Bytes bytes) {
    Cursor in{after(bytes, 12)};
    const std::uint16_t type = in.be16();
    return look_up_ether_type({type, in.rest()}).next != Header::none;
}

// A label stack does not say what it carries; the first four bits tell (RFC 4385, section 2). An
// Ethernet pseudowire may also do without the control word (RFC 4448, section 4.6).
DecodeStep guess_mpls_payload(Bytes payload, Packet& packet) {
    constexpr std::size_t control_word_size = 4;
    constexpr unsigned control_word = 0, control_channel = 1;
    if (payload.size() < control_word_size) return reject(packet, "mpls.pkt_too_small");
    const unsigned kind = ip_version_of(payload);
    if (kind == 4) return {Header::ipv4, payload};
    if (kind == 6) return {Header::ipv6, payload};
    const Bytes frame = after(payload, control_word_size);
    const bool is_bare = looks_like_ethernet(payload);
    if (kind == control_word && (!is_bare || looks_like_ethernet(frame)))
        return {Header::ethernet, frame};
    if (is_bare) return {Header::ethernet, payload};
    if (kind != control_channel) packet.undecoded = {Undecoded::Kind::mpls_payload};
    return reject(packet, "mpls.unknown_payload_type");
}

// The first word of ERSPAN II and III. Returns false if it is of another version.
bool read_erspan_word(std::uint16_t version_and_vlan, unsigned version, Packet& packet) {
    if (version_and_vlan >> 12U != version) {
        give_up(packet, {Undecoded::Kind::erspan_payload}, "erspan.unsupported_version");
        return false;
    }
    if ((version_and_vlan & 0xfffU) != 0 && !add_vlan(packet.vlans, version_and_vlan))
        packet.events.raise("erspan.too_many_vlan_layers");
    return true;
}

}  // namespace

DecodeStep decode_vlan(Bytes bytes, Packet& packet) {
    constexpr std::array<Named<header_names>, 3> names{"vlan", "vlan_qinq", "vlan_qinqinq"};
    if (packet.vlans.count < names.size()) {
        packet.headers.raise(names[packet.vlans.count]);
    } else {
        packet.events.raise("vlan.too_many_layers");  // it is skipped
    }
    Cursor in{bytes};
    const std::uint16_t tag = in.be16();
    if (in.remaining() >= 2) add_vlan(packet.vlans, tag);
    return follow_tag(in, packet, "vlan.header_too_small", "vlan.unknown_type");
}

DecodeStep decode_ieee802_1ah(Bytes bytes, Packet& packet) {
    packet.headers.raise("ieee8021ah");
    Cursor in{bytes};
    in.skip(16);  // the service tag and the customer's addresses
    const std::uint16_t type = in.be16();
    if (in.overrun()) return reject(packet, "ieee8021ah.header_too_small");
    return follow_ether_type(type, in.rest(), packet);
}

DecodeStep decode_vn_tag(Bytes bytes, Packet& packet) {
    packet.headers.raise("vntag");
    return follow_tag(Cursor{after(bytes, 4)}, packet, "vntag.header_too_small",
                      "vntag.unknown_type");
}

// IEEE 802.1BR is the standard form of the VN-Tag, and shares its counter and events.
DecodeStep decode_e_tag(Bytes bytes, Packet& packet) {
    return decode_vn_tag(after(bytes, 2), packet);
}

// Cisco's Data Center Ethernet: a forwarding tag and a whole frame.
DecodeStep decode_fabric_path(Bytes bytes, Packet& packet) {
    if (bytes.size() < 2 + ethernet_header_size) return reject(packet, "dce.pkt_too_small");
    return {Header::ethernet, after(bytes, 2)};
}

// RFC 3032, section 2.1.
DecodeStep decode_mpls(Bytes bytes, Packet& packet) {
    constexpr std::uint32_t bottom_of_stack = 0x100;
    packet.headers.raise("mpls");
    Cursor in{bytes};
    std::uint32_t entry = 0;
    while ((entry & bottom_of_stack) == 0) {
        entry = in.be32();
        if (in.overrun()) return reject(packet, "mpls.header_too_small");
    }
    const std::uint32_t label = entry >> 12U;
    switch (label) {
        case 0: return {Header::ipv4, in.rest()};
        case 1: return stop(packet, "mpls.bad_label_router_alert");
        case 2: return {Header::ipv6, in.rest()};
        case 3: return stop(packet, "mpls.bad_label_implicit_null");
        default: break;
    }
    if (label < 15) return stop(packet, "mpls.bad_label_reserved");
    return guess_mpls_payload(in.rest(), packet);
}

// RFC 8300, section 2.2.
DecodeStep decode_nsh(Bytes bytes, Packet& packet) {
    constexpr Undecoded unknown{Undecoded::Kind::nsh_payload};
    packet.headers.raise("nsh");
    if (bytes.size() < 8) return reject(packet, "nsh.header_too_small");
    Cursor in{bytes};
    const std::uint16_t version_and_length = in.be16();
    const std::uint8_t metadata_type = in.u8();
    const std::uint8_t next_protocol = in.u8();
    const std::size_t size = std::size_t{4} * (version_and_length & 0x3fU);

    if (version_and_length >> 14U != 0) return give_up(packet, unknown, "nsh.unsupported_version");
    if (size >= bytes.size() || (metadata_type == 1 && size != 24))
        return reject(packet, "nsh.bad_header_length");
    if (metadata_type == 0 || metadata_type == 0xf)
        return give_up(packet, unknown, "nsh.reserved_type");
    if (metadata_type > 2) return give_up(packet, unknown, "nsh.unsupported_type");
    switch (next_protocol) {
        case 1: return {Header::ipv4, after(bytes, size)};
        case 2: return {Header::ipv6, after(bytes, size)};
        case 3: return {Header::ethernet, after(bytes, size)};
        case 5: return {Header::mpls, after(bytes, size)};
        default: return give_up(packet, unknown, "nsh.unknown_payload");
    }
}

// draft-foschiano-erspan-03, section 4. Type I has no header at all.
DecodeStep decode_erspan_1(Bytes bytes, Packet& packet) {
    packet.headers.raise("erspan");
    return {Header::ethernet, bytes};
}

DecodeStep decode_erspan_2(Bytes bytes, Packet& packet) {
    packet.headers.raise("erspan");
    Cursor in{bytes};
    const std::uint16_t version_and_vlan = in.be16();
    in.skip(6);
    if (in.overrun()) return stop(packet, "erspan.header_too_small");
    if (!read_erspan_word(version_and_vlan, 1, packet)) return {};
    return {Header::ethernet, in.rest()};
}

DecodeStep decode_erspan_3(Bytes bytes, Packet& packet) {
    constexpr unsigned ethernet_frame = 0, ip_packet = 2;
    packet.headers.raise("erspan");
    Cursor in{bytes};
    const std::uint16_t version_and_vlan = in.be16();
    in.skip(8);
    const std::uint16_t bits = in.be16();
    if ((bits & 1U) != 0) in.skip(8);  // the platform's own header
    if (in.overrun()) return stop(packet, "erspan.header_too_small");
    if (!read_erspan_word(version_and_vlan, 2, packet)) return {};
    switch (bits >> 10U & 0x1fU) {
        case ethernet_frame: return {Header::ethernet, in.rest()};
        case ip_packet: return {Header::raw, in.rest()};
        default: return give_up(packet, {Undecoded::Kind::erspan_payload});
    }
}

}  // namespace hornbill
