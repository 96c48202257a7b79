#include "decode/layer.h"

namespace hornbill {
namespace {

struct LinkRow {
    LinkType link;
    std::string_view name;
    Header first;
};

constexpr auto link_rows = std::to_array<LinkRow>({
    {LinkType::ethernet, "EN10MB", Header::ethernet},
    {LinkType::linux_cooked, "LINUX_SLL", Header::sll},
    {LinkType::linux_cooked_v2, "LINUX_SLL2", Header::sll2},
    {LinkType::raw, "RAW", Header::raw},
    {LinkType::raw_bsd, "RAW", Header::raw},
    {LinkType::raw_openbsd, "RAW", Header::raw},
    {LinkType::ipv4, "IPv4", Header::ipv4},
    {LinkType::ipv6, "IPv6", Header::ipv6},
    {LinkType::null, "NULL", Header::loopback},
    {LinkType::loop, "LOOP", Header::loopback},
    {LinkType::ppp, "PPP", Header::ppp},
    {LinkType::ppp_serial, "PPP_SERIAL", Header::ppp},
    {LinkType::pppoe, "PPP_ETHER", Header::pppoe_session},
    {LinkType::cisco_hdlc, "C_HDLC", Header::cisco_hdlc},
    {LinkType::nflog, "NFLOG", Header::nflog},
    {LinkType::ieee802_11, "IEEE802_11", Header::ieee802_11},
    {LinkType::radiotap, "IEEE802_11_RADIO", Header::radiotap},
    {LinkType::prism, "PRISM_HEADER", Header::prism},
    {LinkType::avs, "IEEE802_11_RADIO_AVS", Header::prism},
    {LinkType::ppi, "PPI", Header::ppi},
});

LinkRow row_of(LinkType link) {
    for (const LinkRow& row : link_rows)
        if (row.link == link) return row;
    return {link, "", Header::none};
}

}  // namespace

std::string_view name_of(LinkType link) { return row_of(link).name; }

Header first_header(LinkType link) { return row_of(link).first; }

std::string_view name_of(Origin origin) {
    switch (origin) {
        case Origin::wire: break;
        case Origin::reassembled: return "defrag";
        case Origin::gre: return "gre tunnel";
        case Origin::ipv4_tunnel: return "ipv4 tunnel";
        case Origin::ipv6_tunnel: return "ipv6 tunnel";
        case Origin::teredo: return "teredo tunnel";
        case Origin::vxlan: return "vxlan encapsulation";
        case Origin::geneve: return "geneve encapsulation";
        case Origin::udp_tunnel: return "udp tunnel";
        case Origin::flow_end: return "stream (flow timeout)";
        case Origin::protocol_change: return "stream (detect/log)";
    }
    return "wire/pcap";
}

}  // namespace hornbill
