#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"
#include "base/time.h"
#include "decode/events.h"

namespace hornbill {

// The LINKTYPE numbers of capture files. Any other number may occur too.
enum class LinkType : std::uint16_t {
    null = 0,
    ethernet = 1,
    ppp = 9,
    raw_bsd = 12,  // libpcap's own numbers for `raw`, which some files hold
    raw_openbsd = 14,
    ppp_serial = 50,
    pppoe = 51,
    raw = 101,
    cisco_hdlc = 104,
    ieee802_11 = 105,
    loop = 108,
    linux_cooked = 113,
    prism = 119,
    radiotap = 127,
    avs = 163,
    ppi = 192,
    ipv4 = 228,
    ipv6 = 229,
    nflog = 239,
    linux_cooked_v2 = 276,
};

// What the decoder can find next.
enum class Header : std::uint8_t {
    none,
    ethernet,
    sll,
    sll2,
    loopback,
    raw,
    cisco_hdlc,
    nflog,
    ppi,
    prism,
    radiotap,
    ieee802_11,
    vlan,
    ieee802_1ah,
    vn_tag,
    e_tag,
    fabric_path,
    mpls,
    nsh,
    erspan_1,
    erspan_2,
    erspan_3,
    ppp,
    van_jacobson,
    pppoe_discovery,
    pppoe_session,
    arp,
    ipv4,
    ipv6,
    gre,
    // Nothing nests in these, so they do not count towards `decoder.max-layers`.
    tcp,
    udp,
    sctp,
    esp,
    icmpv4,
    icmpv6,
};

// As libpcap spells it: "EN10MB". Empty if the link type cannot be decoded.
std::string_view name_of(LinkType link);
// `none` if the link type cannot be decoded.
Header first_header(LinkType link);
// EVE's `linktype`, which is libpcap's number and not always the file's.
constexpr unsigned logged_number(LinkType link) {
    return static_cast<unsigned>(link == LinkType::raw ? LinkType::raw_bsd : link);
}

enum class Origin : std::uint8_t {
    wire,
    reassembled,
    gre,
    ipv4_tunnel,
    ipv6_tunnel,
    teredo,
    vxlan,
    geneve,
    udp_tunnel,  // any other
    // Pseudo packets, which the engine makes up to have streams and transactions inspected.
    flow_end,
    protocol_change,
};

// EVE's `pkt_src`.
std::string_view name_of(Origin origin);

// What a live capture knows about a packet's TCP and UDP checksums. A kernel leaves those of its
// own packets to the network card, and does not renew those of the packets that it has joined.
enum class Checksums : std::uint8_t { final, maybe_unready, unready };

struct Vlans {
    std::array<std::uint16_t, 3> ids{};  // the outermost first
    std::uint8_t count = 0;

    bool operator==(const Vlans&) const = default;
};

// A worker's unit of work: a wire packet, what a tunnel carries, or a reassembled datagram.
struct Layer {
    Bytes bytes;
    Time time;
    std::uint64_t number = 0;  // of the wire packet, from 1: `pcap_cnt`
    // For all but a wire packet: that packet, which lasts as long as this.
    const Layer* wire = nullptr;
    // What reassembly found wrong with this fragment, if anything. It lasts as long as this.
    const DecodeEvents* fragment_events = nullptr;
    [[no_unique_address]] Vlans vlans;  // those of the enclosing packet that carry over
    Checksums checksums = Checksums::final;
    LinkType link = LinkType::ethernet;
    Origin origin = Origin::wire;
    std::uint8_t depth = 0;  // how many tunnels enclose it

    // Where decoding starts, for all but a wire packet. A reassembled datagram keeps the link
    // headers of its first fragment, and skips them.
    Header start = Header::none;
    std::uint8_t headers_before = 0;  // towards `decoder.max-layers`
    std::uint16_t start_offset = 0;
};
static_assert(sizeof(Layer) <= 64, "one is written for every packet");

}  // namespace hornbill
