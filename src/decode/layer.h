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
    raw = 101,
    linux_cooked = 113,
    ipv4 = 228,
    ipv6 = 229,
    linux_cooked_v2 = 276,
};

// As libpcap spells it: "EN10MB".
std::string_view name_of(LinkType link);

enum class Origin : std::uint8_t {
    wire,
    reassembled,
    gre,
    ipv4_tunnel,
    ipv6_tunnel,
    teredo,
    vxlan,
    geneve,
    // Pseudo packets, which the engine makes up to have streams and transactions inspected.
    flow_end,
    protocol_change,
};

// EVE's `pkt_src`.
std::string_view name_of(Origin origin);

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
    Vlans vlans;  // those of the enclosing packet that carry over
    LinkType link = LinkType::ethernet;
    Origin origin = Origin::wire;
    std::uint8_t depth = 0;  // how many tunnels enclose it
};

}  // namespace hornbill
