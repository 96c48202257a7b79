#include "decode/decoder.h"

#include <gtest/gtest.h>

#include <random>

#include "base/text.h"
#include "config/config.h"
#include "decode/splitter.h"
#include "testing/packet_builder.h"

namespace hornbill {
namespace {

using namespace build;

// Spaces are for the reader.
std::string hex(std::string_view digits) {
    std::string bytes;
    while (!(digits = trim(digits)).empty()) {
        bytes += u8(parse_integer<unsigned>(first(digits, 2), 16).value());
        digits = after(digits, 2);
    }
    return bytes;
}

std::string zeros(std::size_t count) { return std::string(count, '\0'); }

std::string patched(std::string bytes, std::size_t at, std::string_view digits) {
    const std::string patch = hex(digits);
    return bytes.replace(at, patch.size(), patch);
}

const DecoderSettings& default_settings() {
    static const DecoderSettings settings = [] {
        Variables variables;
        return DecoderSettings{{}, variables};
    }();
    return settings;
}

// A packet with the bytes and the layer that it points to.
struct Decoded {
    explicit Decoded(std::string frame, LinkType link = LinkType::raw)
        : bytes{std::move(frame)},
          layer{.bytes = bytes, .link = link},
          packet{decode(layer, default_settings())} {}

    std::string bytes;
    Layer layer;
    Packet packet;
};

std::string event_list(const Packet& packet) {
    std::string list;
    packet.events.for_each([&](std::size_t index) {
        list.append(list.empty() ? "" : " ").append(decode_event_names[index]);
    });
    return list;
}

const Ip v6{.source = "2001:db8::1", .destination = "2001:db8::2"};
const std::string hello = udp({}, {.payload = "hello"});
const std::string hello_v6 = udp(v6, {.payload = "hello"});

std::string typed(std::uint16_t type, const std::string& payload) {
    return ethernet(payload, {.type = type});
}
std::string over_v4(std::uint8_t protocol, const std::string& content) {
    return ethernet(datagram({}, protocol, content));
}
std::string over_v6(std::uint8_t protocol, const std::string& content) {
    return ethernet(datagram(v6, protocol, content));
}
std::string over_gre(const std::string& content) { return over_v4(ip_protocol::gre, content); }
std::string to_port(std::uint16_t port, const std::string& payload) {
    return ethernet(udp({}, {.destination_port = port, .payload = payload}));
}
std::string with_ip_options(std::string_view digits) {
    return ethernet(udp({.options = hex(digits)}, {}));
}
std::string with_tcp_options(std::string_view digits) {
    return ethernet(tcp({}, {.options = hex(digits)}));
}

std::string macsec(std::string_view control, const std::string& content) {
    return hex(control) + hex("00 00000001") + content + zeros(16);
}

// As the reader takes a frame apart.
struct Split {
    Split(std::string frame, LinkType link)
        : bytes{std::move(frame)},
          layers{splitter.split({.bytes = bytes, .link = link}, storage)} {}

    std::string bytes;
    Splitter splitter{default_settings(), read_defrag_settings({})};
    std::pmr::monotonic_buffer_resource storage;
    std::span<const SteeredLayer> layers;
};

struct Encapsulation {
    std::string name, frame;
    LinkType link = LinkType::ethernet;
};

// NOLINTNEXTLINE(readability-function-size): it is a table
std::vector<Encapsulation> encapsulations() {
    using enum LinkType;
    const std::string framed = build::ethernet(hello);
    const std::string snap = hex("aaaa03 000000 0800") + hello;
    const std::string wireless = hex("0801") + zeros(22) + snap;
    const std::string label = hex("00011140");
    const std::string secured = macsec("00", hex("0800") + hello);
    const std::string erspan_3 = hex("1000 22eb 00000001 2005 0000 00000000 0000");
    const std::string vxlan = hex("08000000 00000100");
    return {
        {"Ethernet with padding", framed + zeros(13)},
        {"three VLANs", build::ethernet(hello, {.vlans = {1, 2, 3}})},
        {"four VLANs", build::ethernet(hello, {.vlans = {1, 2, 3, 4}})},
        {"SNAP", typed(41, snap)},
        {"SNAP in a VLAN", build::ethernet(snap, {.vlans = {1}, .type = 41})},
        {"SNAP in a cooked capture", zeros(14) + hex("0004") + snap, linux_cooked},
        {"a VLAN in SNAP", typed(45, hex("aaaa03 0000f8 8100 0001 0800") + hello)},
        {"jumbo SNAP", typed(0x8870, snap)},
        {"IP's own SAP", typed(36, hex("060603") + hello)},
        {"MACsec", typed(0x88e5, secured)},
        {"MACsec with a channel", typed(0x88e5, macsec("20", zeros(8) + hex("86dd") + hello_v6))},
        {"MACsec in a VLAN", build::ethernet(secured, {.vlans = {1}, .type = 0x88e5})},
        {"MACsec in SLL2", hex("88e5") + zeros(18) + secured, linux_cooked_v2},
        {"Cisco metadata", typed(0x8909, hex("0101 0001 0005 0800") + hello)},
        {"HSR", typed(0x892f, zeros(4) + hex("0800") + hello)},
        {"MPLS pseudowire without a control word", typed(0x8847, label + framed)},
        {"MPLS in PPP", hex("ff03 0281") + label + hello, ppp},
        {"802.1ah", typed(0x88e7, zeros(4) + framed)},
        {"VN-Tag", typed(0x8926, zeros(4) + hex("0800") + hello)},
        {"E-Tag", typed(0x893f, zeros(6) + hex("0800") + hello)},
        {"FabricPath", typed(0x8903, zeros(2) + framed)},
        {"MPLS", typed(0x8847, hex("00010040 00011140") + hello_v6)},
        {"MPLS pseudowire", typed(0x8847, hex("00011140 00000000") + framed)},
        {"NSH", typed(0x894f, hex("0002 02 01 00000000") + hello)},
        {"PPPoE", typed(0x8864, hex("1100 0001 0023 0021") + hello)},
        {"PPP", hex("ff03 0057") + hello_v6, ppp},
        {"compressed PPP", hex("21") + hello, ppp},
        {"Cisco HDLC", hex("0f00 0800") + hello, cisco_hdlc},
        {"loopback on macOS", hex("1e000000") + hello_v6, null},
        {"loopback on OpenBSD", hex("00000002") + hello, loop},
        {"raw", hello_v6, raw},
        {"SLL", zeros(14) + hex("0800") + hello, linux_cooked},
        {"SLL2", hex("0800") + zeros(18) + hello, linux_cooked_v2},
        {"NFLOG", hex("02000001 0500 0a00 00000000 2500 0900") + hello, nflog},
        {"big-endian NFLOG", hex("02000001 0005 000a 00000000 0025 0009") + hello, nflog},
        {"802.11", wireless, ieee802_11},
        {"802.11 with QoS and four addresses", hex("8803") + zeros(30) + snap, ieee802_11},
        {"radiotap with padding",
         hex("0000 1100 03000000") + zeros(8) + hex("20 8801") + zeros(26) + snap, radiotap},
        {"PPI", hex("0000 0800 69000000") + wireless, ppi},
        {"Prism", hex("44000000 90000000") + zeros(136) + wireless, prism},
        {"AVS", hex("80211001 00000040") + zeros(56) + wireless, avs},
        {"IPv6 extension headers",
         over_v6(0, hex("2b00 05020000 0100  1100 0400 00000000") + hello_v6.substr(40))},
        {"IPv4 in IPv4", over_v4(4, hello)},
        {"IPv6 in IPv4", over_v4(41, hello_v6)},
        {"IPv4 in IPv6", over_v6(4, hello)},
        {"IPv6 in IPv6", over_v6(41, hello_v6)},
        {"GRE with every field",
         over_gre(hex("f000 0800") + zeros(12) + hex("0800 0001 ff 00000000") + hello)},
        {"PPTP", over_gre(hex("3081 880b 0025 0001") + zeros(8) + hex("ff030021") + hello)},
        {"ERSPAN I", over_gre(hex("0000 88be") + framed)},
        {"ERSPAN II", over_gre(hex("1000 88be 00000001 1005 0000 00000000") + framed)},
        {"VXLAN", to_port(4789, hex("08000000 00000100") + build::ethernet(hello, {.vlans = {7}}))},
        {"Geneve", to_port(6081, hex("0200 6558 00000100 0000 0001 00000000") + framed)},
        {"ERSPAN III", over_gre(erspan_3 + hex("0000") + framed)},
        {"ERSPAN III with a platform header", over_gre(erspan_3 + hex("0001") + zeros(8) + framed)},
        {"ERSPAN III of IP", over_gre(erspan_3 + hex("0800") + hello_v6)},
        {"ERSPAN III over IPv6", over_v6(47, erspan_3 + hex("0000") + typed(41, snap))},
        {"MPLS in GRE", over_gre(hex("0000 8847") + label + hello)},
        {"multicast MPLS in GRE", over_gre(hex("2000 8848 00000001") + label + hello_v6)},
        {"MACsec in GRE", over_gre(hex("0000 6558") + typed(0x88e5, secured))},
        {"WCCP", over_gre(hex("0000 883e 00000000") + hello)},
        {"MPLS in IP", over_v6(137, label + hello)},
        {"EtherIP", over_v4(97, hex("3000") + framed)},
        {"AH in tunnel mode", over_v4(51, hex("0404") + zeros(22) + hello)},
        {"SNAP in VXLAN", to_port(4789, vxlan + typed(41, snap))},
        {"MPLS in VXLAN", to_port(4789, vxlan + typed(0x8847, label + hello))},
        {"VXLAN with reserved bits", to_port(4789, patched(vxlan, 7, "01") + framed)},
        {"VXLAN-GPE", to_port(4790, hex("0c000001 00000100") + hello)},
        {"MPLS in Geneve", to_port(6081, hex("0000 8847 00000100") + label + hello)},
        {"GTP-U", to_port(2152, hex("30ff 0021 00000001") + hello)},
        {"GTP-U with an extension",
         to_port(2152, hex("34ff 003d 00000001 00000085 01100900") + hello_v6)},
        {"L2TP", to_port(1701, hex("4202 002f 0001 0002 0000 ff030021") + hello)},
        {"CAPWAP", to_port(5247, hex("00100200 00000000") + framed)},
        {"TZSP", to_port(37008, hex("0100 0001 00 0a01ff 01") + framed)},
        {"GRE in UDP", to_port(4754, hex("0000 0800") + hello)},
        {"MPLS in UDP", to_port(6635, label + hello)},
        {"Teredo", to_port(3544, zeros(8) + hello_v6)},
    };
}

TEST(Decode, FindsThePayloadInEveryEncapsulation) {
    for (const Encapsulation& row : encapsulations()) {
        SCOPED_TRACE(row.name);
        const Decoded outer{row.frame, row.link};
        const Split split{row.frame, row.link};
        const Packet packet = decode(split.layers.back().layer, default_settings());
        EXPECT_EQ(packet.payload, "hello");
        EXPECT_EQ(packet.ends.destination_port, 53);
        EXPECT_EQ(transport_checksum(packet), Checksum::right);
        EXPECT_FALSE(outer.packet.headers.has("invalid") || packet.headers.has("invalid"));
        EXPECT_FALSE(outer.packet.undecoded.exists() || packet.undecoded.exists());
        EXPECT_EQ(outer.packet.is_outer(), split.layers.size() > 1);

        // It goes to the worker that the bare packet would.
        const Split bare{packet.ip_version() == 4 ? hello : hello_v6, LinkType::raw};
        const Steering steering = split.splitter.steer_if_ordinary(row.frame, row.link)
                                      .value_or(split.layers.back().steering);
        EXPECT_EQ(steering.flow_hash, bare.layers.back().steering.flow_hash);
    }
}

TEST(Decode, CountsTrafficThatItCannotReachAndNoControlFrame) {
    const std::string vxlan = hex("08000000 00000100");
    const std::string encrypted = macsec("0c", zeros(40));
    const std::string wireless = zeros(22) + hex("0100 0020 00000000") + zeros(40);
    const Encapsulation rows[] = {
        {"encrypted_macsec", typed(0x88e5, encrypted)},
        {"encrypted_macsec", ethernet(encrypted, {.vlans = {1}, .type = 0x88e5})},
        {"encrypted_macsec", to_port(4789, vxlan + typed(0x88e5, encrypted))},
        {"encrypted_wifi", hex("0841") + wireless, LinkType::ieee802_11},
        {"ethertype_0x8906", typed(0x8906, zeros(40))},
        {"ethertype_0x8137", typed(48, hex("aaaa03 000000 8137") + zeros(40))},
        {"ethertype_0x8137", over_gre(hex("0000 8100 0001 8137") + zeros(40))},
        {"llc_sap_0xe0", typed(43, hex("e0e003") + zeros(40))},
        {"gre_protocol_0x8200", over_gre(hex("0000 8200") + zeros(40))},
        {"gre_protocol_0x6400", over_gre(hex("2001 6400") + zeros(40))},
        {"erspan_payload", over_gre(hex("1000 22eb 00000001 3000") + zeros(40))},
        {"mpls_payload", typed(0x8847, hex("00011140 70") + zeros(40))},
        {"nsh_payload", typed(0x894f, hex("0002 02 09") + zeros(40))},
        {"ppp_protocol_0x00fd", hex("ff03 00fd") + zeros(40), LinkType::ppp},
        {"ip_protocol_115", over_v4(115, zeros(40))},
        {"ip_protocol_51", over_v4(51, hex("0604") + zeros(42))},
        {"tunnel_on_udp_1701", to_port(1701, hex("0003 0000") + zeros(40))},
        {"tunnel_on_udp_5247", to_port(5247, hex("00100300") + zeros(40))},
        {"tunnel_on_udp_8472", to_port(8472, vxlan + ethernet(hello))},
        {"address_family_7", hex("07000000") + zeros(40), LinkType::null},
        {"link_type_189", zeros(40), LinkType{189}},
        {"", typed(38, hex("424203") + zeros(35))},                                         // STP
        {"", typed(48, hex("aaaa03 00000c 2000") + zeros(40))},                             // CDP
        {"", ethernet(hex("aaaa03 00000c 010b") + zeros(42), {.vlans = {1}, .type = 50})},  // PVST
        {"", typed(0x88cc, zeros(40))},                                                     // LLDP
        {"", typed(0x8809, zeros(40))},                                                     // LACP
        {"", typed(0x888e, zeros(40))},  // 802.1X
        {"", to_port(4789, vxlan + typed(0x88cc, zeros(40)))},
        {"", over_gre(hex("0000 0000"))},                         // a keepalive
        {"", over_gre(hex("0000 2001") + zeros(40))},             // NHRP
        {"", hex("ff03 c021") + zeros(8), LinkType::ppp},         // LCP
        {"", hex("8000") + wireless, LinkType::ieee802_11},       // a beacon
        {"", to_port(2152, hex("3201 0004 00000000 00010000"))},  // an echo of GTP
        {"", to_port(1701, hex("c802 000c") + zeros(8))},         // L2TP's control
        {"", to_port(5247, "an answer to a client that happens to have that port")},
    };
    for (const auto& [kind, frame, link] : rows) {
        SCOPED_TRACE(testing::PrintToString(frame));
        Stats stats;
        Split{frame, link}.splitter.report(stats);
        EXPECT_EQ(stats["unseen.undecoded"], kind.empty() ? 0U : 1U);
        EXPECT_EQ(stats.named("unseen.undecoded_by_kind." + kind), stats["unseen.undecoded"]);
    }
}

TEST(Decode, RulesStillSeeThePayloadOfTunnelsThatSuricataLeavesShut) {
    const Decoded gtp{to_port(2152, hex("30ff 0021 00000001") + hello), LinkType::ethernet};
    EXPECT_TRUE(gtp.packet.has_inner_layer());
    EXPECT_FALSE(gtp.packet.is_tunnel());
}

struct Fault {
    std::string events, frame;
    LinkType link = LinkType::ethernet;
};

std::vector<Fault> link_faults() {
    const std::string arp = hex("0001 0800 06 04 0001") + zeros(20);
    std::string nested = ethernet(hello);
    for (int i = 0; i < 8; ++i) nested = typed(0x8903, zeros(2) + nested);
    return {
        {"", typed(0x0806, arp)},
        {"arp.pkt_too_small", typed(0x0806, zeros(7))},
        {"arp.invalid_pkt", typed(0x0806, arp.substr(0, 27))},
        {"arp.unsupported_hardware", typed(0x0806, patched(arp, 1, "06"))},
        {"arp.unsupported_protocol", typed(0x0806, patched(arp, 2, "09"))},
        {"arp.invalid_hardware_size", typed(0x0806, patched(arp, 4, "08"))},
        {"arp.invalid_protocol_size", typed(0x0806, patched(arp, 5, "08"))},
        {"arp.unsupported_opcode", typed(0x0806, patched(arp, 7, "05"))},
        {"chdlc.pkt_too_small", zeros(3), LinkType::cisco_hdlc},
        {"dce.pkt_too_small", typed(0x8903, zeros(15))},
        {"ethernet.pkt_too_small", zeros(13)},
        {"ethernet.unknown_ethertype", typed(0x1234, "")},
        {"ieee8021ah.header_too_small", typed(0x88e7, zeros(17))},
        {"ipraw.invalid_ip_version", zeros(20), LinkType::raw},
        {"ltnull.pkt_too_small", zeros(3), LinkType::null},
        {"ltnull.unsupported_type", zeros(4), LinkType::null},
        {"mpls.header_too_small", typed(0x8847, hex("00010040"))},
        {"mpls.bad_label_router_alert", typed(0x8847, hex("00001140"))},
        {"mpls.bad_label_implicit_null", typed(0x8847, hex("00003140"))},
        {"mpls.bad_label_reserved", typed(0x8847, hex("00004140"))},
        {"mpls.pkt_too_small", typed(0x8847, hex("00011140 45"))},
        {"mpls.unknown_payload_type", typed(0x8847, hex("00011140 10000000"))},
        {"nsh.header_too_small", typed(0x894f, zeros(7))},
        {"nsh.unsupported_version", typed(0x894f, hex("4002 02 01") + zeros(8))},
        {"nsh.bad_header_length", typed(0x894f, hex("0002 01 01") + zeros(8))},
        {"nsh.reserved_type", typed(0x894f, hex("0002 00 01") + zeros(8))},
        {"nsh.unsupported_type", typed(0x894f, hex("0002 03 01") + zeros(8))},
        {"nsh.unknown_payload", typed(0x894f, hex("0002 02 04") + zeros(8))},
        {"", hex("ff03 c021"), LinkType::ppp},
        {"ppp.pkt_too_small", hex("ff03 00"), LinkType::ppp},
        {"ppp.ip4_pkt_too_small", hex("0021 45"), LinkType::ppp},
        {"ppp.ip6_pkt_too_small", hex("0057 60"), LinkType::ppp},
        {"ppp.vju_pkt_too_small", hex("002f 45"), LinkType::ppp},
        {"ppp.unsup_proto", hex("002b"), LinkType::ppp},
        {"ppp.wrong_type", hex("1235"), LinkType::ppp},
        {"pppoe.pkt_too_small", typed(0x8864, zeros(6))},
        {"pppoe.wrong_code", typed(0x8863, hex("1101 0000 0000"))},
        {"pppoe.malformed_tags", typed(0x8863, hex("1109 0000 0004"))},
        {"sll.pkt_too_small", zeros(15), LinkType::linux_cooked},
        {"sll2.pkt_too_small", zeros(19), LinkType::linux_cooked_v2},
        {"too_many_layers", nested},
        {"vlan.header_too_small", typed(0x8100, zeros(3))},
        {"vlan.too_many_layers", ethernet(hello, {.vlans = {1, 2, 3, 4}})},
        {"ethernet.unknown_ethertype vlan.unknown_type", typed(0x8100, zeros(4))},
        {"vntag.header_too_small", typed(0x8926, zeros(5))},
        {"ethernet.unknown_ethertype vntag.unknown_type", typed(0x8926, zeros(6))},
    };
}

std::vector<Fault> ip_faults() {
    const std::string padding = hex("00 0104 00000000");
    const std::string alert = hex("00 05020000 0000");
    return {
        {"ipv4.pkt_too_small", ethernet(hello.substr(0, 19))},
        {"ipv4.wrong_ip_version", ethernet(patched(hello, 0, "55"))},
        {"ipv4.hlen_too_small", ethernet(patched(hello, 0, "44"))},
        {"ipv4.iplen_smaller_than_hlen", ethernet(patched(hello, 2, "0013"))},
        {"ipv4.trunc_pkt", ethernet(hello.substr(0, 30))},
        {"ipv4.icmpv6", over_v4(58, zeros(8))},
        {"", with_ip_options("070704 00000000 00")},
        {"", with_ip_options("860a 00000001 01040000 000000000000")},
        {"ipv4.opt_pad_required", with_ip_options("94040000")},
        {"ipv4.opt_duplicate", with_ip_options("94040000 94040000")},
        {"ipv4.opt_eol_required", with_ip_options("01010101 01010107")},
        {"ipv4.opt_invalid", with_ip_options("6308 000000000000")},
        {"ipv4.opt_invalid_len", with_ip_options("0709 000000000000")},
        {"ipv4.opt_invalid_len", with_ip_options("8808 000000000000")},
        {"ipv4.opt_malformed", with_ip_options("830703 00000000 00")},
        {"ipv4.opt_malformed", with_ip_options("44080600 00000000")},
        {"ipv4.opt_malformed", with_ip_options("860a 00000001 03040000 000000000000")},
        {"ipv6.pkt_too_small", ethernet(hello_v6.substr(0, 39))},
        {"ipv6.wrong_ip_version", typed(0x86dd, zeros(40))},
        {"ipv6.trunc_pkt", ethernet(hello_v6.substr(0, 50))},
        {"ipv6.trunc_exthdr", over_v6(43, hex("3b01") + zeros(6))},
        {"ipv6.data_after_none_header", over_v6(59, "x")},
        {"ipv6.unknown_next_header", over_v6(200, "")},
        {"ipv6.icmpv4", over_v6(1, zeros(8))},
        {"ipv6.hopopts_only_padding", over_v6(0, hex("3b") + padding)},
        {"ipv6.dstopts_only_padding", over_v6(60, hex("3b") + padding)},
        {"ipv6.hopopts_unknown_opt", over_v6(0, hex("3b00 1e04 00000000"))},
        {"ipv6.dstopts_unknown_opt", over_v6(60, hex("3b00 1e04 00000000"))},
        {"ipv6.zero_len_padn", over_v6(0, hex("3b00 05020000 0100"))},
        {"ipv6.exthdr_invalid_optlen", over_v6(0, hex("3b00 0109 00000000"))},
        {"ipv6.exthdr_dupl_hh", over_v6(0, hex("00") + alert + hex("3b") + alert)},
        {"ipv6.exthdr_dupl_dh",
         over_v6(60, hex("3c") + alert + hex("3c") + alert + hex("3b") + alert)},
        {"ipv6.exthdr_dupl_rh", over_v6(43, hex("2b000400 00000000 3b000400 00000000"))},
        {"ipv6.rh_type_0", over_v6(43, hex("3b000000 00000000"))},
        {"ipv6.exthdr_dupl_ah", over_v6(51, hex("3301") + zeros(10) + hex("3b01") + zeros(10))},
        {"ipv6.exthdr_ah_res_not_null", over_v6(51, hex("3b01 0001") + zeros(8))},
        {"ipv6.exthdr_dupl_fh ipv6.exthdr_useless_fh",
         over_v6(44, hex("2c") + zeros(7) + hex("3b") + zeros(7))},
        {"ipv6.fh_non_zero_reserved_field", over_v6(44, hex("1101 0008 00000001"))},
        {"ipv6.frag_invalid_length", ethernet(fragment(v6, {.content = "odd"}))},
        {"ipv6.ipv4_in_ipv6_too_small", over_v6(4, zeros(19))},
        {"ipv6.ipv4_in_ipv6_wrong_version", over_v6(4, zeros(20))},
        {"ipv6.ipv6_in_ipv6_too_small", over_v6(41, zeros(39))},
        {"ipv6.ipv6_in_ipv6_wrong_version", over_v6(41, zeros(40))},
    };
}

std::vector<Fault> transport_faults() {
    return {
        {"tcp.pkt_too_small", over_v4(6, zeros(19))},
        {"tcp.hlen_too_small", over_v4(6, patched(zeros(20), 12, "60"))},
        {"tcp.invalid_optlen", over_v4(6, patched(zeros(20), 12, "40"))},
        {"", with_tcp_options("0502 fe04 1234")},
        {"tcp.opt_invalid_len", with_tcp_options("0205 0000")},
        {"tcp.opt_invalid_len", with_tcp_options("0304 0000")},
        {"tcp.opt_duplicate", with_tcp_options("0402 0402")},
        {"udp.hlen_too_small", over_v4(17, zeros(7))},
        {"udp.len_invalid", over_v4(17, zeros(8))},
        {"udp.pkt_too_small", over_v4(17, hex("0001 0002 0009 0000"))},
        {"sctp.pkt_too_small", over_v4(132, zeros(11))},
        {"esp.pkt_too_small", over_v4(50, zeros(7))},
        {"icmpv4.pkt_too_small", over_v4(1, zeros(7))},
        {"icmpv4.unknown_type", ethernet(icmp({}, {.type = 6}))},
        {"icmpv4.unknown_code", ethernet(icmp({}, {.code = 1}))},
        {"icmpv4.ipv4_trunc_pkt", ethernet(icmp({}, {.type = 3, .payload = "E"}))},
        {"icmpv4.ipv4_trunc_pkt", ethernet(icmp({}, {.type = 13}))},
        {"icmpv4.ipv4_unknown_ver", ethernet(icmp({}, {.type = 11, .payload = zeros(20)}))},
        {"", ethernet(icmp(v6, {.type = 155, .code = 128}))},
        {"icmpv6.pkt_too_small", over_v6(58, zeros(7))},
        {"icmpv6.unknown_type", ethernet(icmp(v6, {.type = 127}))},
        {"icmpv6.unknown_code", ethernet(icmp(v6, {.type = 135, .code = 1}))},
        {"icmpv6.unassigned_type", ethernet(icmp(v6, {.type = 160}))},
        {"icmpv6.experimentation_type", ethernet(icmp(v6, {.type = 200}))},
        {"icmpv6.mld_message_with_invalid_hl", ethernet(icmp(v6, {.type = 130}))},
        {"icmpv6.ipv6_trunc_pkt", ethernet(icmp(v6, {.type = 1}))},
        {"icmpv6.ipv6_unknown_version", ethernet(icmp(v6, {.type = 1, .payload = zeros(40)}))},
    };
}

std::vector<Fault> tunnel_faults() {
    return {
        {"gre.pkt_too_small", over_gre(zeros(3))},
        {"gre.wrong_version", over_gre(hex("0002 0800"))},
        {"gre.version0_recur", over_gre(hex("0100 0800"))},
        {"gre.version0_flags", over_gre(hex("0008 0800"))},
        {"gre.version0_hdr_too_big", over_gre(hex("2000 0800"))},
        {"gre.version0_malformed_sre_hdr", over_gre(hex("4000 0800 00000000 0800 0004"))},
        {"gre.version1_chksum", over_gre(hex("8001 880b"))},
        {"gre.version1_route", over_gre(hex("4001 880b"))},
        {"gre.version1_ssr", over_gre(hex("0801 880b"))},
        {"gre.version1_recur", over_gre(hex("0101 880b"))},
        {"gre.version1_flags", over_gre(hex("0009 880b"))},
        {"gre.version1_wrong_protocol", over_gre(hex("2001 0800"))},
        {"gre.version1_no_key", over_gre(hex("0001 880b"))},
        {"gre.version1_hdr_too_big", over_gre(hex("2001 880b"))},
        {"erspan.header_too_small", over_gre(hex("1000 88be 00000001"))},
        {"erspan.header_too_small",
         over_gre(hex("1000 22eb 00000001 2000") + zeros(8) + hex("0001"))},
        {"erspan.unsupported_version", over_gre(hex("1000 88be 00000001 2000") + zeros(6))},
        {"vxlan.unknown_payload_type", to_port(4789, hex("08000000 00000100") + zeros(14))},
        {"geneve.unknown_payload_type", to_port(6081, hex("0000 1234 00000100"))},
        {"", over_v4(4, hello.substr(0, 30))},  // a malformed inner header makes no layer
    };
}

TEST(Decode, RaisesEachEventAndNoOther) {
    for (const auto& faults : {link_faults(), ip_faults(), transport_faults(), tunnel_faults()}) {
        for (const Fault& row : faults) {
            const Decoded outer{row.frame, row.link};
            const Layer layer = outer.packet.is_tunnel() ? inner_layer(outer.packet) : outer.layer;
            EXPECT_EQ(event_list(decode(layer, default_settings())), row.events);
        }
    }
}

TEST(Decode, ViewsStayWithinDamagedFrames) {
    std::mt19937 random{1};  // NOLINT(cert-msc51-cpp)
    for (const Encapsulation& row : encapsulations()) {
        for (std::size_t round = 0; round < 1000; ++round) {
            std::string frame = row.frame.substr(0, round);
            if (round > row.frame.size())
                for (int i = 0; i < 3; ++i)
                    frame[random() % frame.size()] = static_cast<char>(random());
            const Decoded decoded{frame, row.link};
            const Packet& packet = decoded.packet;
            for (const Bytes view :
                 {packet.ip.header, packet.ip.content, packet.payload, packet.tunnel.content})
                ASSERT_TRUE(view.empty() || (view.begin() >= decoded.layer.bytes.begin() &&
                                             view.end() <= decoded.layer.bytes.end()))
                    << row.name;
        }
    }
}

TEST(Decode, ReadsTheFieldsOfIpAndTcp) {
    const Ip ip{.ttl = 9, .tos = 4, .id = 77, .dont_fragment = true, .options = hex("01 830304")};
    const Tcp segment{.sequence = 5,
                      .acknowledgement = 6,
                      .flags = tcp_flag::syn,
                      .window = 7,
                      .urgent_pointer = 8,
                      .options = hex("020405b4 0402 080a 00000001 00000002 01 030307 2202"),
                      .payload = "data"};
    const Decoded decoded{ethernet(tcp(ip, segment), {.vlans = {10, 20}}), LinkType::ethernet};
    const Packet& packet = decoded.packet;
    EXPECT_EQ(packet.vlans, (Vlans{{10, 20}, 2}));
    EXPECT_EQ(to_string(packet.ends.source), ip.source);
    EXPECT_EQ(
        std::tuple(packet.ip.ttl, packet.ip.tos, packet.ip.id, packet.ip.flags, packet.ip.options),
        std::tuple(9, 4, 77U, 2, 0b1010U));
    const TcpFields& fields = packet.tcp;
    EXPECT_EQ(
        std::tuple(fields.sequence, fields.acknowledgement, fields.window, fields.urgent_pointer),
        std::tuple(5U, 6U, 7, 8));
    EXPECT_EQ(fields.mss, 1460);
    EXPECT_EQ(fields.window_scale, 7);
    EXPECT_EQ(fields.timestamps.value_or(TcpFields::Timestamps{}).echo, 2U);
    EXPECT_TRUE(fields.has(tcp_flag::syn) && fields.sack_permitted && fields.fast_open);
    EXPECT_EQ(packet.payload, "data");
}

TEST(Decode, OffloadedSegmentsFillTheirFrames) {
    const Tcp segment{.payload = std::string(70000, 'x')};
    EXPECT_EQ(Decoded{patched(tcp({}, segment), 2, "0000")}.packet.payload.size(), 70000U);
    EXPECT_EQ(Decoded{patched(tcp(v6, segment), 4, "0000")}.packet.payload.size(), 70000U);
}

TEST(Decode, SettingsMoveAndDisableTunnels) {
    const Config config{
        "decoder: {vxlan: {ports: '[8472, 9]'}, teredo: {enabled: no}, gtp: {enabled: no}}"};
    Variables variables;
    const DecoderSettings settings{config["decoder"], variables};
    const auto is_tunnel = [&](const std::string& frame) {
        return decode({.bytes = frame}, settings).has_inner_layer();
    };
    const std::string vxlan = hex("08000000 00000100") + ethernet(hello);
    EXPECT_TRUE(is_tunnel(to_port(8472, vxlan)));
    EXPECT_FALSE(is_tunnel(to_port(4789, vxlan)));
    EXPECT_FALSE(is_tunnel(to_port(3544, hello_v6)));
    EXPECT_FALSE(is_tunnel(to_port(2152, hex("30ff 0021 00000001") + hello)));
}

TEST(Checksums, SumEqualsTheOneOfTheRfcAtEverySize) {
    std::string bytes;
    std::uint32_t sum = 0;
    for (std::uint32_t size = 0; size < 200; ++size) {
        ASSERT_EQ(internet_sum(bytes), sum) << size;
        bytes += u8(255 - (size * 7));
        sum += std::uint32_t{octet(bytes.back())} << (size % 2 == 0 ? 8U : 0U);
        sum = (sum & 0xffffU) + (sum >> 16U);
    }
}

TEST(Checksums, TellOffloadFromCorruption) {
    // The pseudo header is 0a00 0001 c000 0201 0006, and the length 0014.
    const std::pair<std::string, Checksum> rows[] = {
        {tcp({}, {}), Checksum::right},
        {icmp({}, {}), Checksum::right},
        {icmp(v6, {.type = 135, .payload = zeros(16)}), Checksum::right},
        {patched(tcp({}, {}), 36, "1234"), Checksum::wrong},
        {patched(tcp({}, {}), 36, "0000"), Checksum::offloaded},
        {patched(tcp({}, {}), 36, "cc1c"), Checksum::offloaded},
        {patched(tcp({}, {}), 36, "cc08"), Checksum::offloaded},
        {patched(hello, 26, "0000"), Checksum::right},
        {patched(hello_v6, 46, "0000"), Checksum::offloaded},
    };
    for (const auto& [bytes, expected] : rows)
        EXPECT_EQ(transport_checksum(Decoded{bytes}.packet), expected);
    EXPECT_EQ(ipv4_checksum(Decoded{hello}.packet), Checksum::right);
    EXPECT_EQ(ipv4_checksum(Decoded{patched(hello, 10, "1234")}.packet), Checksum::wrong);
    EXPECT_EQ(ipv4_checksum(Decoded{patched(hello, 10, "0000")}.packet), Checksum::offloaded);
}

}  // namespace
}  // namespace hornbill
