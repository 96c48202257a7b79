// For tests: packets from just the fields that matter, with lengths and checksums filled in.
//
//     ethernet(tcp({.source = "10.0.0.2"}, {.flags = tcp_flag::syn}))
#pragma once

#include <string>
#include <vector>

#include "decode/checksum.h"

namespace hornbill::build {

struct Ethernet {
    std::vector<std::uint16_t> vlans{};  // the outermost first
    std::uint16_t type = 0;              // by default, that of the payload's IP version
};

// IPv4 or IPv6, as the addresses are.
struct Ip {
    std::string source = "10.0.0.1", destination = "192.0.2.1";
    std::uint8_t ttl = 64, tos = 0;
    std::uint16_t id = 1;
    bool dont_fragment = false;
    std::string options{};  // IPv4's, a multiple of four bytes

    Ip reversed() const {
        Ip reply = *this;
        reply.source.swap(reply.destination);
        return reply;
    }
    bool is_v6() const { return source.find(':') != std::string::npos; }
};

struct Tcp {
    std::uint16_t source_port = 40000, destination_port = 80;
    std::uint32_t sequence = 1000, acknowledgement = 0;
    std::uint8_t flags = tcp_flag::ack;
    std::uint16_t window = 65535, urgent_pointer = 0;
    std::string options{};  // padded here
    std::string payload{};
};

struct Udp {
    std::uint16_t source_port = 40000, destination_port = 53;
    std::string payload{};
};

// ICMPv6 if the addresses are IPv6.
struct Icmp {
    std::uint8_t type = 8, code = 0;
    std::uint16_t id = 0, sequence = 0;
    std::string payload{};
};

struct Fragment {
    std::uint8_t protocol = ip_protocol::udp;
    std::size_t offset = 0;  // in bytes
    bool more = true;
    std::string content{};
};

inline std::string big_endian(std::uint64_t value, std::size_t size) {
    std::string bytes(size, '\0');
    for (; size > 0; value >>= 8U) bytes[--size] = static_cast<char>(value);
    return bytes;
}
inline std::string u8(std::uint64_t value) { return big_endian(value, 1); }
inline std::string be16(std::uint64_t value) { return big_endian(value, 2); }
inline std::string be32(std::uint64_t value) { return big_endian(value, 4); }

inline std::string address_bytes(const std::string& text) {
    ByteBuffer bytes;
    append_address_bytes(bytes, parse_address(text).value());
    return std::string{bytes.view()};
}

// Fills in the checksum at `offset`, which is zero until then.
inline std::string with_checksum(std::string bytes, std::size_t offset, std::uint16_t pseudo = 0) {
    const auto checksum = static_cast<std::uint16_t>(~internet_sum(bytes, pseudo));
    return bytes.replace(offset, 2, be16(checksum == 0 ? 0xffff : checksum));
}

inline std::string ethernet(const std::string& payload, const Ethernet& link = {}) {
    std::string frame = big_endian(0x020000000002, 6) + big_endian(0x020000000001, 6);
    for (const std::uint16_t vlan : link.vlans) frame += be16(0x8100) + be16(vlan);
    const bool is_v6 = !payload.empty() && octet(payload[0]) >> 4U == 6;
    const std::uint16_t ip_type = is_v6 ? 0x86dd : 0x0800;
    return frame + be16(link.type != 0 ? link.type : ip_type) + payload;
}

// The functions from here on return IP datagrams.

inline std::string datagram(const Ip& ip, std::uint8_t protocol, const std::string& content,
                            std::size_t ipv4_fragment_field = 0) {
    const std::string addresses = address_bytes(ip.source) + address_bytes(ip.destination);
    if (ip.is_v6())
        return be32(0x60000000U | std::uint32_t{ip.tos} << 20U) + be16(content.size()) +
               u8(protocol) + u8(ip.ttl) + addresses + content;
    const std::size_t header_size = 20 + ip.options.size();
    const std::string header = u8(0x40 + (header_size / 4)) + u8(ip.tos) +
                               be16(header_size + content.size()) + be16(ip.id) +
                               be16(ipv4_fragment_field | (ip.dont_fragment ? 0x4000U : 0U)) +
                               u8(ip.ttl) + u8(protocol) + be16(0) + addresses + ip.options;
    return with_checksum(header, 10) + content;
}

inline std::string checksummed_datagram(const Ip& ip, std::uint8_t protocol,
                                        const std::string& message, std::size_t checksum_offset) {
    const std::uint16_t pseudo = internet_sum(
        address_bytes(ip.source) + address_bytes(ip.destination), protocol + message.size());
    return datagram(
        ip, protocol,
        with_checksum(message, checksum_offset, protocol == ip_protocol::icmp ? 0 : pseudo));
}

inline std::string tcp(const Ip& ip, const Tcp& segment) {
    std::string options = segment.options;
    options.resize((options.size() + 3) / 4 * 4);
    const std::string header = be16(segment.source_port) + be16(segment.destination_port) +
                               be32(segment.sequence) + be32(segment.acknowledgement) +
                               u8((20 + options.size()) * 4) + u8(segment.flags) +
                               be16(segment.window) + be16(0) + be16(segment.urgent_pointer);
    return checksummed_datagram(ip, ip_protocol::tcp, header + options + segment.payload, 16);
}

inline std::string udp(const Ip& ip, const Udp& message) {
    const std::string header = be16(message.source_port) + be16(message.destination_port) +
                               be16(8 + message.payload.size()) + be16(0);
    return checksummed_datagram(ip, ip_protocol::udp, header + message.payload, 6);
}

inline std::string icmp(const Ip& ip, const Icmp& message) {
    const std::string header =
        u8(message.type) + u8(message.code) + be16(0) + be16(message.id) + be16(message.sequence);
    return checksummed_datagram(ip, ip.is_v6() ? ip_protocol::icmpv6 : ip_protocol::icmp,
                                header + message.payload, 2);
}

inline std::string fragment(const Ip& ip, const Fragment& part) {
    if (!ip.is_v6())
        return datagram(ip, part.protocol, part.content,
                        (part.offset / 8) | (part.more ? 0x2000U : 0U));
    const std::string header =
        u8(part.protocol) + u8(0) + be16(part.offset | (part.more ? 1U : 0U)) + be32(ip.id);
    return datagram(ip, 44, header + part.content);
}

// Cuts a datagram that was built from `ip` into fragments of `size` bytes, a multiple of eight.
inline std::vector<std::string> fragments(const Ip& ip, const std::string& whole,
                                          std::size_t size) {
    const std::uint8_t protocol = octet(whole.at(ip.is_v6() ? 6 : 9));
    const std::string content = whole.substr(ip.is_v6() ? 40 : 20 + ip.options.size());
    std::vector<std::string> parts;
    for (std::size_t offset = 0; offset < content.size(); offset += size)
        parts.push_back(fragment(
            ip, {protocol, offset, offset + size < content.size(), content.substr(offset, size)}));
    return parts;
}

}  // namespace hornbill::build
