// RFC 792 and RFC 4443.
#include <algorithm>

#include "decode/decoder.h"
#include "decode/headers.h"

namespace hornbill {
namespace {

constexpr std::size_t icmp_header_size = 8;

enum class IcmpBody : std::uint8_t {
    opaque,
    query,      // an identifier and a sequence number
    quotation,  // of the packet that caused an error
    timestamps,
    routers,    // RFC 1256
    listeners,  // RFC 2710
    unassigned,
    experimental,
};

struct IcmpTypes {
    std::uint8_t lowest, highest, highest_code;
    IcmpBody body = IcmpBody::opaque;
};

constexpr auto icmpv4_types = std::to_array<IcmpTypes>({
    {0, 0, 0, IcmpBody::query},
    {3, 3, 15, IcmpBody::quotation},
    {4, 4, 0, IcmpBody::quotation},
    {5, 5, 3, IcmpBody::quotation},
    {8, 8, 0, IcmpBody::query},
    {9, 9, 255, IcmpBody::routers},
    {11, 11, 1, IcmpBody::quotation},
    {12, 12, 0, IcmpBody::quotation},
    {13, 14, 0, IcmpBody::timestamps},
    {15, 18, 0, IcmpBody::query},
});

constexpr auto icmpv6_types = std::to_array<IcmpTypes>({
    {1, 1, 6, IcmpBody::quotation},
    {2, 2, 0, IcmpBody::quotation},
    {3, 3, 1, IcmpBody::quotation},
    {4, 4, 2, IcmpBody::quotation},
    {5, 99, 255, IcmpBody::unassigned},
    {100, 101, 255, IcmpBody::experimental},
    {102, 126, 255, IcmpBody::unassigned},
    {128, 129, 0, IcmpBody::query},
    {130, 132, 0, IcmpBody::listeners},
    {133, 137, 0},
    {138, 140, 2},
    {141, 149, 0},
    {150, 153, 255},
    {154, 154, 0},
    {155, 155, 3},
    {156, 159, 0},
    {160, 199, 255, IcmpBody::unassigned},
    {200, 201, 255, IcmpBody::experimental},
    {202, 255, 255, IcmpBody::unassigned},
});

const IcmpTypes* find_icmp_type(std::span<const IcmpTypes> table, std::uint8_t type) {
    const auto row = std::ranges::lower_bound(table, type, {}, &IcmpTypes::highest);
    return row != table.end() && row->lowest <= type ? &*row : nullptr;
}

// The codes that stand apart from the others of their type.
bool is_outlying_icmpv6_code(const IcmpFields& icmp) {
    constexpr std::uint8_t renumbering = 138, rpl = 155;  // RFC 2894, RFC 6550
    return (icmp.type == renumbering && icmp.code == 255) ||
           (icmp.type == rpl && icmp.code >= 128 && icmp.code <= 132);
}

void read_icmp_header(Bytes message, Packet& packet) {
    packet.icmp.type = octet(message[0]);
    packet.icmp.code = octet(message[1]);
    packet.transport_header = first(message, icmp_header_size);
    packet.payload = after(message, icmp_header_size);
}

void read_icmp_query(Bytes message, IcmpFields& icmp) {
    Cursor in{after(message, 4)};
    icmp.id = in.be16();
    icmp.sequence = in.be16();
}

void extend_icmpv4_header(Bytes message, std::size_t extra, Packet& packet) {
    if (extra > packet.payload.size()) {
        packet.events.raise("icmpv4.ipv4_trunc_pkt");
        return;
    }
    packet.transport_header = first(message, icmp_header_size + extra);
    packet.payload = after(packet.payload, extra);
}

void check_icmpv4_quotation(Packet& packet) {
    if (packet.payload.empty()) return;
    if (packet.payload.size() < ipv4_header_size) {
        mark_invalid(packet, "icmpv4.ipv4_trunc_pkt");
    } else if (ip_version_of(packet.payload) != 4) {
        mark_invalid(packet, "icmpv4.ipv4_unknown_ver");
    }
}

void check_icmpv6_quotation(Packet& packet) {
    if (packet.payload.size() < ipv6_header_size) {
        mark_invalid(packet, "icmpv6.ipv6_trunc_pkt");
    } else if (ip_version_of(packet.payload) != 6) {
        mark_invalid(packet, "icmpv6.ipv6_unknown_version");
    }
}

}  // namespace

DecodeStep decode_icmpv4(Bytes bytes, Packet& packet) {
    if (bytes.size() < icmp_header_size) return reject(packet, "icmpv4.pkt_too_small");
    packet.headers.raise("icmpv4");
    read_icmp_header(bytes, packet);
    const IcmpTypes* row = find_icmp_type(icmpv4_types, packet.icmp.type);
    if (row == nullptr) return stop(packet, "icmpv4.unknown_type");
    const bool known_code = packet.icmp.code <= row->highest_code;
    if (!known_code) packet.events.raise("icmpv4.unknown_code");

    switch (row->body) {
        case IcmpBody::timestamps: extend_icmpv4_header(bytes, 12, packet); [[fallthrough]];
        case IcmpBody::query: read_icmp_query(bytes, packet.icmp); break;
        case IcmpBody::routers:
            extend_icmpv4_header(bytes, std::size_t{4} * octet(bytes[4]) * octet(bytes[5]), packet);
            break;
        default:
            if (known_code) check_icmpv4_quotation(packet);
    }
    return {};
}

DecodeStep decode_icmpv6(Bytes bytes, Packet& packet) {
    constexpr std::uint8_t packet_too_big = 2;
    if (bytes.size() < icmp_header_size) return reject(packet, "icmpv6.pkt_too_small");
    packet.headers.raise("icmpv6");
    read_icmp_header(bytes, packet);
    IcmpFields& icmp = packet.icmp;
    const IcmpTypes* row = find_icmp_type(icmpv6_types, icmp.type);
    const bool known_code =
        row == nullptr || icmp.code <= row->highest_code || is_outlying_icmpv6_code(icmp);
    const IcmpBody body = row == nullptr ? IcmpBody::opaque : row->body;
    if (row == nullptr) packet.events.raise("icmpv6.unknown_type");
    if (!known_code) packet.events.raise("icmpv6.unknown_code");
    if (body == IcmpBody::unassigned) packet.events.raise("icmpv6.unassigned_type");
    if (body == IcmpBody::experimental) packet.events.raise("icmpv6.experimentation_type");
    if (body == IcmpBody::listeners && packet.ip.ttl != 1)
        packet.events.raise("icmpv6.mld_message_with_invalid_hl");

    if (known_code && body == IcmpBody::query) {
        read_icmp_query(bytes, icmp);
    } else if (known_code && body == IcmpBody::quotation) {
        if (icmp.type == packet_too_big) icmp.mtu = Cursor{after(bytes, 4)}.be32();
        check_icmpv6_quotation(packet);
    } else {
        // Rules for the other messages count offsets and `dsize` as Suricata does: from the
        // checksum on, and without the last eight bytes.
        packet.payload = first(after(bytes, 4), after(bytes, 12).size());
    }
    return {};
}

std::optional<Endpoints> quoted_endpoints(const Packet& packet) {
    constexpr std::uint8_t unreachable = 3;
    if (!packet.headers.has("icmpv4") || packet.icmp.type != unreachable ||
        packet.headers.has("invalid") || packet.events.has("icmpv4.unknown_code"))
        return std::nullopt;
    Cursor in{packet.payload};
    const std::size_t header_size = std::size_t{4} * (in.u8() & 0xfU);
    in.skip(8);
    const std::uint8_t protocol = in.u8();
    in.skip(2);
    Endpoints ends{
        .source = Address::read_v4(in), .destination = Address::read_v4(in), .protocol = protocol};
    in.skip(std::max(header_size, ipv4_header_size) - ipv4_header_size);
    ends.source_port = in.be16();
    ends.destination_port = in.be16();
    if (in.overrun() || (protocol != ip_protocol::tcp && protocol != ip_protocol::udp))
        return std::nullopt;
    return ends;
}

}  // namespace hornbill
