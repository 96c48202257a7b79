// A decoded packet: views and values, with no state behind them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/address.h"
#include "base/named.h"
#include "decode/events.h"
#include "decode/layer.h"
#include "decode/undecoded.h"

namespace hornbill {

namespace ip_protocol {
inline constexpr std::uint8_t icmp = 1, ipv4 = 4, tcp = 6, udp = 17, ipv6 = 41, gre = 47, esp = 50,
                              ah = 51, icmpv6 = 58, etherip = 97, ipcomp = 108, l2tp = 115,
                              sctp = 132, mpls = 137, ethernet = 143;
}  // namespace ip_protocol

namespace tcp_flag {
inline constexpr std::uint8_t fin = 0x01, syn = 0x02, rst = 0x04, psh = 0x08, ack = 0x10,
                              urg = 0x20, ece = 0x40, cwr = 0x80;
}  // namespace tcp_flag

// The headers that a packet can have. Each is also the counter `decoder.NAME`.
inline constexpr auto header_names = std::to_array<std::string_view>({
    "ethernet",
    "sll",
    "sll2",
    "raw",
    "null",
    "chdlc",
    "ppp",
    "pppoe",
    "vlan",
    "vlan_qinq",
    "vlan_qinqinq",
    "vntag",
    "ieee8021ah",
    "mpls",
    "nsh",
    "arp",
    "unknown_ethertype",
    "ipv4",
    "ipv6",
    "tcp",
    "udp",
    "sctp",
    "esp",
    "icmpv4",
    "icmpv6",
    "gre",
    "erspan",
    "vxlan",
    "geneve",
    "teredo",
    "ipv4_in_ipv4",
    "ipv6_in_ipv4",
    "ipv4_in_ipv6",
    "ipv6_in_ipv6",
    "invalid",
});

struct Endpoints {
    Address source, destination;
    std::uint16_t source_port = 0, destination_port = 0;  // for TCP, UDP and SCTP
    std::uint8_t protocol = 0;                            // what follows any extension headers

    Endpoints reversed() const {
        return {destination, source, destination_port, source_port, protocol};
    }
    bool has_ports() const {
        return protocol == ip_protocol::tcp || protocol == ip_protocol::udp ||
               protocol == ip_protocol::sctp;
    }
};

struct IpFields {
    Bytes header;                       // with IPv4's options or IPv6's extension headers
    Bytes content;                      // what follows the header
    std::uint32_t id = 0;               // IPv4's, or that of IPv6's fragment header
    std::uint16_t fragment_offset = 0;  // in bytes
    std::uint8_t flags = 0;             // reserved 4, don't fragment 2, more fragments 1
    std::uint8_t ttl = 0;               // or hop limit
    std::uint8_t tos = 0;               // or traffic class
    bool is_fragment = false;           // if so, nothing after the IP header is decoded
    std::uint32_t options = 0;          // bit N is set for an IPv4 option whose type & 31 is N

    bool more_fragments() const { return (flags & 1U) != 0; }
};

struct TcpFields {
    struct Timestamps {
        std::uint32_t value, echo;
    };

    std::uint32_t sequence = 0, acknowledgement = 0;
    std::uint16_t window = 0, urgent_pointer = 0;
    std::uint8_t flags = 0;
    bool sack_permitted = false;
    bool fast_open = false;
    bool authenticated = false;  // it has the MD5 or the AO option
    std::optional<std::uint8_t> window_scale;
    std::optional<std::uint16_t> mss;
    std::optional<Timestamps> timestamps;

    bool has(std::uint8_t flag) const { return (flags & flag) != 0; }
};

struct IcmpFields {
    std::uint8_t type = 0, code = 0;
    std::optional<std::uint16_t> id, sequence;  // for the types that have them
    std::optional<std::uint32_t> mtu;           // ICMPv6 "packet too big"
};

// The packet that another one carries.
struct Tunnel {
    Bytes content;
    Header start = Header::none;  // or there is no layer to be had
    Origin origin = Origin::wire;
};

struct Packet {
    explicit Packet(const Layer& from) : layer{&from}, vlans{from.vlans} {}

    const Layer* layer;
    Vlans vlans;
    NamedSet<header_names> headers;  // "tcp" and the like only if that header is sound
    DecodeEvents events;

    Bytes ethernet;  // the Ethernet header, if there is one
    Endpoints ends;  // the addresses have version 0 without a sound IP header
    IpFields ip;
    Bytes transport_header;  // or all of a sound ARP message
    Bytes payload;           // what raw content rules see
    TcpFields tcp;
    IcmpFields icmp;
    std::uint32_t esp_spi = 0;
    std::uint8_t header_count = layer->headers_before;  // towards `decoder.max-layers`
    Undecoded undecoded;
    Tunnel tunnel;

    std::uint8_t ip_version() const { return ends.source.version; }
    bool is_tcp() const { return headers.has("tcp"); }
    bool is_udp() const { return headers.has("udp"); }
    bool is_icmp() const { return headers.has("icmpv4") || headers.has("icmpv6"); }
    // Its addresses are those of a tunnel's ends, whatever it carries.
    bool is_outer() const { return tunnel.origin != Origin::wire; }
    bool has_inner_layer() const { return tunnel.start != Header::none; }
    // Content rules leave such a packet's payload to the layer inside. Suricata does not open the
    // other tunnels over UDP, so there are rules for their raw payload.
    bool is_tunnel() const { return has_inner_layer() && tunnel.origin != Origin::udp_tunnel; }
    bool is_pseudo() const { return layer->origin >= Origin::flow_end; }
    Time time() const { return layer->time; }
};

}  // namespace hornbill
