// RFC 791.
#include <algorithm>

#include "decode/headers.h"

namespace hornbill {
namespace {

// These take a whole option, of at least its least size.

bool is_sound_route(Bytes option) {
    const std::size_t pointer = octet(option[2]);
    return pointer >= 4 && pointer % 4 == 0 && pointer <= option.size() + 1;
}

bool is_sound_timestamp(Bytes option) {
    const std::size_t pointer = octet(option[2]);
    const unsigned flag = octet(option[3]) & 0xfU;
    const std::size_t entry_size = flag == 1 || flag == 3 ? 8 : 4;
    return pointer >= 5 && (pointer - 5) % entry_size == 0 && pointer <= option.size() + 1;
}

// draft-ietf-cipso-ipsecurity-01, section 3.4, and FIPS 188 for tags 6 and 7.
bool is_sound_cipso(Bytes option) {
    for (Cursor in{after(option, 6)}; !in.empty();) {
        const std::uint8_t type = in.u8();
        const std::uint8_t size = in.u8();
        if (size < 4) return false;
        const Bytes value = in.take(size - 2U);
        const bool aligned = type == 1 || type == 2 || type == 5 || type == 6;
        if (in.overrun() || (aligned ? value[0] != 0 : type != 7)) return false;
    }
    return true;
}

struct Ipv4Option {
    std::uint8_t type, least_size, greatest_size;
    bool (*is_sound)(Bytes option) = nullptr;
};

constexpr auto ipv4_options = std::to_array<Ipv4Option>({
    {0x07, 3, 40, is_sound_route},      // record route
    {0x19, 8, 40},                      // quick start
    {0x44, 5, 40, is_sound_timestamp},  // timestamp
    {0x82, 3, 40},                      // security
    {0x83, 3, 40, is_sound_route},      // loose source route
    {0x85, 3, 40},                      // extended security
    {0x86, 10, 40, is_sound_cipso},     // commercial security
    {0x88, 4, 4},                       // stream identifier
    {0x89, 3, 40, is_sound_route},      // strict source route
    {0x94, 4, 4},                       // router alert
});

constexpr std::uint32_t option_bit(std::uint8_t type) { return std::uint32_t{1} << (type & 31U); }

void check_ipv4_option(Bytes option, Packet& packet) {
    const std::uint8_t type = octet(option[0]);
    const auto* known = std::ranges::find(ipv4_options, type, &Ipv4Option::type);
    if (known == ipv4_options.end()) {
        packet.events.raise("ipv4.opt_invalid");
    } else if ((packet.ip.options & option_bit(type)) != 0) {
        packet.events.raise("ipv4.opt_duplicate");
    } else if (option.size() < known->least_size || option.size() > known->greatest_size) {
        mark_invalid(packet, "ipv4.opt_invalid_len");
    } else if (known->is_sound != nullptr && !known->is_sound(option)) {
        mark_invalid(packet, "ipv4.opt_malformed");
    } else {
        packet.ip.options |= option_bit(type);
    }
}

// Returns false if the options cannot be told apart.
[[gnu::noinline]] bool decode_ipv4_options(Bytes options, Packet& packet) {
    constexpr std::uint8_t end_of_list = 0, no_operation = 1;
    // The RFC asks for a multiple of four, which always holds; rules expect this at eight.
    if (options.size() % 8 != 0) packet.events.raise("ipv4.opt_pad_required");
    while (!options.empty()) {
        const std::uint8_t type = octet(options[0]);
        std::size_t size = 1;
        if (type == end_of_list || type == no_operation) {
            packet.ip.options |= option_bit(type);
            if (type == end_of_list) break;
        } else if (options.size() == 1) {
            packet.events.raise("ipv4.opt_eol_required");
        } else {
            size = octet(options[1]);
            if (size < 2 || size > options.size()) return false;
            check_ipv4_option(first(options, size), packet);
        }
        options = after(options, size);
    }
    return true;
}

DecodeStep follow_ipv4_protocol(Packet& packet) {
    const Bytes content = packet.ip.content;
    switch (packet.ends.protocol) {
        case ip_protocol::tcp: return {Header::tcp, content};
        case ip_protocol::udp: return {Header::udp, content};
        case ip_protocol::icmp: return {Header::icmpv4, content};
        case ip_protocol::sctp: return {Header::sctp, content};
        case ip_protocol::esp: return {Header::esp, content};
        case ip_protocol::gre: return {Header::gre, content};
        case ip_protocol::icmpv6: return reject(packet, "ipv4.icmpv6");
        case ip_protocol::ipv4: packet.tunnel = {content, Header::ipv4, Origin::ipv4_tunnel}; break;
        case ip_protocol::ipv6: packet.tunnel = {content, Header::ipv6, Origin::ipv4_tunnel}; break;
        default: open_ip_tunnel(packet); break;
    }
    return {};
}

}  // namespace

DecodeStep decode_ipv4(Bytes bytes, Packet& packet) {
    packet.headers.raise("ipv4");
    if (bytes.size() < ipv4_header_size) return reject(packet, "ipv4.pkt_too_small");
    Cursor in{first(bytes, ipv4_header_size)};
    const std::uint8_t version_and_size = in.u8();
    const std::uint8_t tos = in.u8();
    std::size_t length = in.be16();
    const std::uint16_t id = in.be16();
    const std::uint16_t flags_and_offset = in.be16();
    const std::uint8_t ttl = in.u8();
    const std::uint8_t protocol = in.u8();
    in.skip(2);
    const std::size_t header_size = std::size_t{4} * (version_and_size & 0xfU);
    const bool is_fragment = (flags_and_offset & 0x3fffU) != 0;

    // With segmentation offload, the network card fills in the length after the capture.
    if (length == 0 && (protocol == ip_protocol::tcp || bytes.size() > UINT16_MAX) && !is_fragment)
        length = bytes.size();
    if (version_and_size >> 4U != 4) return reject(packet, "ipv4.wrong_ip_version");
    if (header_size < ipv4_header_size) return reject(packet, "ipv4.hlen_too_small");
    if (length < header_size) return reject(packet, "ipv4.iplen_smaller_than_hlen");
    if (length > bytes.size()) return reject(packet, "ipv4.trunc_pkt");
    const Bytes header = first(bytes, header_size);
    if (header_size > ipv4_header_size &&
        !decode_ipv4_options(after(header, ipv4_header_size), packet))
        return reject(packet, "ipv4.opt_invalid_len");

    packet.ends.source = Address::read_v4(in);
    packet.ends.destination = Address::read_v4(in);
    packet.ends.protocol = protocol;
    IpFields& ip = packet.ip;
    ip.header = header;
    ip.content = after(first(bytes, length), header_size);
    ip.id = id;
    ip.fragment_offset = static_cast<std::uint16_t>(flags_and_offset << 3U);
    ip.flags = static_cast<std::uint8_t>(flags_and_offset >> 13U);
    ip.ttl = ttl;
    ip.tos = tos;
    ip.is_fragment = is_fragment;
    return is_fragment ? DecodeStep{} : follow_ipv4_protocol(packet);
}

}  // namespace hornbill
