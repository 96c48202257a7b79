// RFC 8200.
#include <utility>

#include "decode/headers.h"

namespace hornbill {
namespace {

namespace extension {
constexpr std::uint8_t hop_by_hop = 0, routing = 43, fragment = 44, authentication = 51,
                       nothing = 59, destination = 60, mobility = 135, host_identity = 139,
                       shim6 = 140;
}  // namespace extension

// The size of the extension header at the front of `bytes`, or 0 if `type` is not that of one.
std::size_t extension_size(std::uint8_t type, Bytes bytes) {
    const std::size_t length = Cursor{after(bytes, 1)}.u8();
    switch (type) {
        case extension::fragment: return ipv6_fragment_header_size;
        case extension::authentication: return length == 0 ? 12 : 4 * (length + 2);  // RFC 4302
        case extension::hop_by_hop:
        case extension::routing:
        case extension::destination:
        case extension::mobility:
        case extension::host_identity:
        case extension::shim6: return 8 * (length + 1);
        default: return 0;
    }
}

// Section 4.2.
void check_ipv6_options(Bytes header, Packet& packet, DecodeEvent unknown,
                        DecodeEvent only_padding) {
    constexpr std::uint8_t pad1 = 0, pad_n = 1, router_alert = 5, jumbo = 0xc2, home_address = 0xc9;
    bool has_padding = false;
    bool has_more = false;
    for (Cursor in{after(header, 2)}; !in.empty();) {
        const std::uint8_t type = in.u8();
        const std::size_t size = type == pad1 ? 0 : in.take(in.u8()).size();
        if (in.overrun() || (type == router_alert && size < 2) || (type == jumbo && size < 4) ||
            (type == home_address && size < 16)) {
            mark_invalid(packet, "ipv6.exthdr_invalid_optlen");
            break;
        }
        if (type == pad1 || type == pad_n) {
            has_padding = true;
            if (type == pad_n && size == 0) packet.events.raise("ipv6.zero_len_padn");
        } else {
            has_more = true;
            if (type != router_alert && type != jumbo && type != home_address)
                packet.events.raise(unknown);
        }
    }
    if (has_padding && !has_more) packet.events.raise(only_padding);
}

// Checks the extension headers of one packet, in their order.
class ExtensionChecker {
public:
    explicit ExtensionChecker(Packet& packet) : packet_{packet} {}

    void check(std::uint8_t type, Bytes header) {
        switch (type) {
            case extension::hop_by_hop:
                if (admit(hop_by_hop_left_, "ipv6.exthdr_dupl_hh"))
                    check_ipv6_options(header, packet_, "ipv6.hopopts_unknown_opt",
                                       "ipv6.hopopts_only_padding");
                break;
            case extension::destination:
                if (admit(destination_left_, "ipv6.exthdr_dupl_dh"))
                    check_ipv6_options(header, packet_, "ipv6.dstopts_unknown_opt",
                                       "ipv6.dstopts_only_padding");
                break;
            case extension::routing:  // RFC 5095
                if (admit(routing_left_, "ipv6.exthdr_dupl_rh") && header[2] == 0)
                    packet_.events.raise("ipv6.rh_type_0");
                break;
            case extension::authentication:
                if (header[2] != 0 || header[3] != 0)
                    packet_.events.raise("ipv6.exthdr_ah_res_not_null");
                admit(authentication_left_, "ipv6.exthdr_dupl_ah");
                break;
            case extension::fragment:
                if (header[1] != 0) packet_.events.raise("ipv6.fh_non_zero_reserved_field");
                if (admit(fragment_left_, "ipv6.exthdr_dupl_fh")) read_fragment(header);
                break;
            default: break;
        }
    }

private:
    bool admit(unsigned& left, DecodeEvent duplicate) {
        if (left == 0) {
            packet_.events.raise(duplicate);
            return false;
        }
        --left;
        return true;
    }

    // Section 4.5. A datagram in one fragment is decoded as it is (RFC 6946).
    void read_fragment(Bytes header) {
        Cursor in{after(header, 2)};
        const std::uint16_t offset_and_flags = in.be16();
        IpFields& ip = packet_.ip;
        ip.id = in.be32();
        ip.fragment_offset = offset_and_flags & 0xfff8U;
        ip.flags = offset_and_flags & 1U;
        ip.is_fragment = ip.fragment_offset != 0 || ip.more_fragments();
        if (!ip.is_fragment) packet_.events.raise("ipv6.exthdr_useless_fh");
    }

    Packet& packet_;
    // How many more of each may come (section 4.1).
    unsigned hop_by_hop_left_ = 1, destination_left_ = 2, routing_left_ = 1,
             authentication_left_ = 1, fragment_left_ = 1;
};

// Moves the extension headers from the packet's content to its header. Returns false if nothing
// after them is to be decoded.
bool decode_extensions(Bytes datagram, Packet& packet) {
    ExtensionChecker checker{packet};
    IpFields& ip = packet.ip;
    std::uint8_t& type = packet.ends.protocol;
    while (const std::size_t size = extension_size(type, ip.content)) {
        if (size > ip.content.size()) {
            mark_invalid(packet, "ipv6.trunc_exthdr");
            return false;
        }
        const Bytes header = first(ip.content, size);
        ip.header = first(datagram, ip.header.size() + size);
        ip.content = after(ip.content, size);
        checker.check(type, header);
        if (ip.is_fragment) {
            if (ip.more_fragments() && ip.content.size() % 8 != 0)
                packet.events.raise("ipv6.frag_invalid_length");
            return false;
        }
        type = octet(header[0]);
        if (type != extension::nothing && ip.content.size() < 2) {
            mark_invalid(packet, "ipv6.trunc_exthdr");
            return false;
        }
    }
    return true;
}

DecodeStep open_ipv4_in_ipv6(Bytes content, Packet& packet) {
    if (content.size() < ipv4_header_size) return reject(packet, "ipv6.ipv4_in_ipv6_too_small");
    if (ip_version_of(content) != 4) return reject(packet, "ipv6.ipv4_in_ipv6_wrong_version");
    packet.tunnel = {content, Header::ipv4, Origin::ipv6_tunnel};
    return {};
}

DecodeStep open_ipv6_in_ipv6(Bytes content, Packet& packet) {
    if (content.size() < ipv6_header_size) return reject(packet, "ipv6.ipv6_in_ipv6_too_small");
    if (ip_version_of(content) != 6) return reject(packet, "ipv6.ipv6_in_ipv6_wrong_version");
    packet.tunnel = {content, Header::ipv6, Origin::ipv6_tunnel};
    return {};
}

DecodeStep follow_ipv6_protocol(Packet& packet) {
    const Bytes content = packet.ip.content;
    switch (packet.ends.protocol) {
        case ip_protocol::tcp: return {Header::tcp, content};
        case ip_protocol::udp: return {Header::udp, content};
        case ip_protocol::icmpv6: return {Header::icmpv6, content};
        case ip_protocol::sctp: return {Header::sctp, content};
        case ip_protocol::esp: return {Header::esp, content};
        case ip_protocol::gre: return {Header::gre, content};
        case ip_protocol::ipv4: return open_ipv4_in_ipv6(content, packet);
        case ip_protocol::ipv6: return open_ipv6_in_ipv6(content, packet);
        case ip_protocol::icmp: return stop(packet, "ipv6.icmpv4");
        case extension::nothing:
            return content.empty() ? DecodeStep{} : stop(packet, "ipv6.data_after_none_header");
        default:
            return open_ip_tunnel(packet) ? DecodeStep{} : stop(packet, "ipv6.unknown_next_header");
    }
}

// A length of zero stands for an offloaded TCP segment, or for a jumbogram (RFC 2675).
bool fills_its_frame(std::uint8_t next_header, std::size_t available) {
    return next_header == ip_protocol::tcp ? available >= tcp_header_size : available > UINT16_MAX;
}

}  // namespace

DecodeStep decode_ipv6(Bytes bytes, Packet& packet) {
    packet.headers.raise("ipv6");
    if (bytes.size() < ipv6_header_size) return reject(packet, "ipv6.pkt_too_small");
    Cursor in{first(bytes, ipv6_header_size)};
    const std::uint32_t first_word = in.be32();
    std::size_t length = in.be16();
    const std::uint8_t next_header = in.u8();
    const std::uint8_t hop_limit = in.u8();
    const Bytes rest = after(bytes, ipv6_header_size);
    if (first_word >> 28U != 6) return reject(packet, "ipv6.wrong_ip_version");
    if (length > rest.size()) return reject(packet, "ipv6.trunc_pkt");
    if (length == 0 && fills_its_frame(next_header, rest.size())) length = rest.size();

    packet.ends.source = Address::read_v6(in);
    packet.ends.destination = Address::read_v6(in);
    packet.ends.protocol = next_header;
    packet.ip.header = first(bytes, ipv6_header_size);
    packet.ip.content = first(rest, length);
    packet.ip.ttl = hop_limit;
    packet.ip.tos = static_cast<std::uint8_t>(first_word >> 20U);
    return decode_extensions(bytes, packet) ? follow_ipv6_protocol(packet) : DecodeStep{};
}

std::size_t last_next_header_offset(Bytes headers) {
    std::size_t offset = 6;
    for (std::size_t next = ipv6_header_size; next < headers.size();) {
        const std::size_t size = extension_size(octet(headers[offset]), after(headers, next));
        offset = std::exchange(next, next + size);
    }
    return offset;
}

}  // namespace hornbill
