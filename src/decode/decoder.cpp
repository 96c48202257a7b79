#include "decode/decoder.h"

#include <array>

#include "decode/headers.h"

namespace hornbill {
namespace {

// The tunnels that have one port. Each obeys `decoder.NAME.enabled`.
struct FixedTunnel {
    std::string_view name;
    std::uint16_t port;
    bool (*recognize)(Packet&);
};

constexpr auto known_fixed_tunnels = std::to_array<FixedTunnel>({
    {"l2tp", udp_port::l2tp, recognize_l2tp},
    {"gtp", udp_port::gtp, recognize_gtp},
    {"gre-in-udp", udp_port::gre, recognize_gre_in_udp},
    {"vxlan", udp_port::vxlan_gpe, recognize_vxlan_gpe},
    {"capwap", udp_port::capwap, recognize_capwap},
    {"mpls-in-udp", udp_port::mpls, recognize_mpls_in_udp},
    {"vxlan", udp_port::linux_vxlan, recognize_unlisted_vxlan},
    {"tzsp", udp_port::tzsp, recognize_tzsp},
});

[[gnu::always_inline]] inline DecodeStep decode_header(Header header, Bytes bytes, Packet& packet) {
    switch (header) {
        case Header::none: break;
        case Header::ethernet: return decode_ethernet(bytes, packet);
        case Header::sll: return decode_sll(bytes, packet);
        case Header::sll2: return decode_sll2(bytes, packet);
        case Header::loopback: return decode_loopback(bytes, packet);
        case Header::raw: return decode_raw(bytes, packet);
        case Header::cisco_hdlc: return decode_cisco_hdlc(bytes, packet);
        case Header::nflog: return decode_nflog(bytes, packet);
        case Header::ppi: return decode_ppi(bytes, packet);
        case Header::prism: return decode_prism(bytes, packet);
        case Header::radiotap: return decode_radiotap(bytes, packet);
        case Header::ieee802_11: return decode_ieee802_11(bytes, packet);
        case Header::vlan: return decode_vlan(bytes, packet);
        case Header::ieee802_1ah: return decode_ieee802_1ah(bytes, packet);
        case Header::vn_tag: return decode_vn_tag(bytes, packet);
        case Header::e_tag: return decode_e_tag(bytes, packet);
        case Header::fabric_path: return decode_fabric_path(bytes, packet);
        case Header::mpls: return decode_mpls(bytes, packet);
        case Header::nsh: return decode_nsh(bytes, packet);
        case Header::erspan_1: return decode_erspan_1(bytes, packet);
        case Header::erspan_2: return decode_erspan_2(bytes, packet);
        case Header::erspan_3: return decode_erspan_3(bytes, packet);
        case Header::ppp: return decode_ppp(bytes, packet);
        case Header::van_jacobson: return decode_van_jacobson(bytes, packet);
        case Header::pppoe_discovery: return decode_pppoe_discovery(bytes, packet);
        case Header::pppoe_session: return decode_pppoe_session(bytes, packet);
        case Header::arp: return decode_arp(bytes, packet);
        case Header::ipv4: return decode_ipv4(bytes, packet);
        case Header::ipv6: return decode_ipv6(bytes, packet);
        case Header::gre: return decode_gre(bytes, packet);
        case Header::tcp: return decode_tcp(bytes, packet);
        case Header::udp: return decode_udp(bytes, packet);
        case Header::sctp: return decode_sctp(bytes, packet);
        case Header::esp: return decode_esp(bytes, packet);
        case Header::icmpv4: return decode_icmpv4(bytes, packet);
        case Header::icmpv6: return decode_icmpv6(bytes, packet);
    }
    return {};
}

// Returns false at the limit.
bool count_header(Packet& packet, std::uint8_t max_layers) {
    if (packet.header_count + 1 >= max_layers) {
        mark_invalid(packet, "too_many_layers");
        packet.undecoded = {Undecoded::Kind::too_many_layers};
        return false;
    }
    ++packet.header_count;
    return true;
}

[[gnu::always_inline]] inline DecodeStep take_step(Header header, Bytes bytes, Packet& packet,
                                                   std::uint8_t max_layers) {
    if (header < Header::tcp && !count_header(packet, max_layers)) return {};
    return decode_header(header, bytes, packet);
}

[[gnu::noinline]] void decode_any_headers(DecodeStep step, Packet& packet,
                                          std::uint8_t max_layers) {
    while (step.next != Header::none) step = take_step(step.next, step.rest, packet, max_layers);
}

// The usual headers are tried first, in line and without a jump to guess.
[[gnu::flatten]] void decode_headers(Header header, Bytes bytes, Packet& packet,
                                     std::uint8_t max_layers) {
    DecodeStep step{header, bytes};
    if (step.next == Header::ethernet)
        step = count_header(packet, max_layers) ? decode_ethernet(step.rest, packet) : DecodeStep{};
    if (step.next == Header::ipv4)
        step = count_header(packet, max_layers) ? decode_ipv4(step.rest, packet) : DecodeStep{};
    if (step.next == Header::tcp) step = decode_tcp(step.rest, packet);
    if (step.next != Header::none) decode_any_headers(step, packet, max_layers);
}

void recognize_udp_tunnel(Packet& packet, const DecoderSettings& settings) {
    const Endpoints& ends = packet.ends;
    const auto has_either_port = [&](const NumberSet& ports) {
        return ports.contains(ends.source_port) || ports.contains(ends.destination_port);
    };
    if (settings.vxlan_ports.contains(ends.destination_port) && recognize_vxlan(packet)) return;
    if (has_either_port(settings.geneve_ports) && recognize_geneve(packet)) return;
    if (has_either_port(settings.teredo_ports) && recognize_teredo(packet)) return;
    for (const auto& [port, recognize] : settings.fixed_tunnels)
        if ((port == ends.source_port || port == ends.destination_port) && recognize(packet))
            return;
}

// The first header must be sound. So must all of a Teredo packet, since it may be none.
bool holds_a_packet(Packet& outer, const DecoderSettings& settings) {
    const Layer layer = inner_layer(outer);
    Packet inner{layer};
    const DecodeStep step = decode_header(layer.start, layer.bytes, inner);
    if (layer.origin == Origin::teredo) {
        decode_headers(step.next, step.rest, inner, settings.max_layers);
    } else if (step.next != Header::none || inner.ip_version() != 0) {
        return true;
    }
    if (!inner.headers.has("invalid")) return true;
    outer.undecoded = inner.undecoded;
    return false;
}

// Leaves the packet a tunnel only if there is a layer to be had from it.
void confirm_tunnel(Packet& packet, const DecoderSettings& settings) {
    if (!count_header(packet, settings.max_layers) || !holds_a_packet(packet, settings)) {
        packet.tunnel.start = Header::none;
        return;
    }
    if (packet.tunnel.start != Header::ipv4 && packet.tunnel.start != Header::ipv6) return;
    using Name = Named<header_names>;
    const bool holds_ipv4 = packet.tunnel.start == Header::ipv4;
    switch (packet.tunnel.origin) {
        case Origin::teredo: packet.headers.raise("teredo"); break;
        case Origin::ipv4_tunnel:
            packet.headers.raise(holds_ipv4 ? Name{"ipv4_in_ipv4"} : Name{"ipv6_in_ipv4"});
            break;
        case Origin::ipv6_tunnel:
            packet.headers.raise(holds_ipv4 ? Name{"ipv4_in_ipv6"} : Name{"ipv6_in_ipv6"});
            break;
        default: break;
    }
}

struct TunnelSettings {
    bool enabled;
    Setting ports;
};

constexpr RowOf<TunnelSettings> tunnel_switch{"enabled", as::flag<&TunnelSettings::enabled>, "yes",
                                              "Look inside this kind of tunnel"};
constexpr auto fixed_tunnel_table = table_of<TunnelSettings>({tunnel_switch});
constexpr auto tunnel_table = table_of<TunnelSettings>({
    tunnel_switch,
    {"ports", as::later<&TunnelSettings::ports>("ports"), "",
     "Usually any for Teredo, 4789 for VXLAN and 6081 for Geneve"},
});

constexpr auto decoder_table = table_of<DecoderSettings>({
    {"max-layers", as::count<&DecoderSettings::max_layers>, "16",
     "How many headers of a packet are decoded"},
    {"teredo", as::section<tunnel_table>, "", ""},
    {"vxlan", as::section<tunnel_table>, "", ""},
    {"geneve", as::section<tunnel_table>, "", ""},
    {"l2tp", as::section<fixed_tunnel_table>, "", ""},
    {"gtp", as::section<fixed_tunnel_table>, "", ""},
    {"gre-in-udp", as::section<fixed_tunnel_table>, "", ""},
    {"capwap", as::section<fixed_tunnel_table>, "", ""},
    {"mpls-in-udp", as::section<fixed_tunnel_table>, "", ""},
    {"tzsp", as::section<fixed_tunnel_table>, "", ""},
    {"erspan", as::no_effect, "", "ERSPAN is always decoded"},
    {"vntag", as::no_effect, "", "VN-Tag is always decoded"},
});

NumberSet ports_of_tunnel(const Setting& section, std::string_view fallback, Variables& variables) {
    const TunnelSettings tunnel = tunnel_table.read(section);
    return tunnel.enabled ? variables.ports(tunnel.ports, fallback) : NumberSet{};
}

}  // namespace

constinit const SettingRows decoder_rows = decoder_table;

DecoderSettings::DecoderSettings(const Setting& section, Variables& variables)
    : teredo_ports{ports_of_tunnel(section["teredo"], "any", variables)},
      vxlan_ports{ports_of_tunnel(section["vxlan"], "4789", variables)},
      geneve_ports{ports_of_tunnel(section["geneve"], "6081", variables)} {
    decoder_table.fill(*this, section);
    const NumberSet all = teredo_ports | vxlan_ports | geneve_ports;
    for (std::size_t port = 0; port < tunnel_ports_.size(); ++port)
        tunnel_ports_[port] = all.contains(port);
    for (const FixedTunnel& tunnel : known_fixed_tunnels) {
        if (!fixed_tunnel_table.read(section[tunnel.name]).enabled) continue;
        fixed_tunnels.emplace_back(tunnel.port, tunnel.recognize);
        tunnel_ports_.set(tunnel.port);
    }
}

Packet decode(const Layer& layer, const DecoderSettings& settings) {
    Packet packet{layer};
    if (layer.fragment_events != nullptr) packet.events = *layer.fragment_events;
    const Header start =
        layer.start == Header::none ? first_header_or_give_up(layer.link, packet) : layer.start;
    decode_headers(start, after(layer.bytes, layer.start_offset), packet, settings.max_layers);
    if (packet.is_udp() &&
        settings.may_be_tunnel(packet.ends.source_port, packet.ends.destination_port))
        recognize_udp_tunnel(packet, settings);
    if (packet.has_inner_layer()) confirm_tunnel(packet, settings);
    return packet;
}

Packet decode_outside_of_tunnels(const Layer& wire) {
    Packet packet{wire};
    decode_headers(first_header(wire.link), wire.bytes, packet, UINT8_MAX);
    return packet;
}

Layer inner_layer(const Packet& packet) {
    const Layer& outer = *packet.layer;
    return {
        .bytes = packet.tunnel.content,
        .time = outer.time,
        .number = outer.number,
        .wire = outer.wire,
        .checksums = outer.checksums,
        .link = LinkType::raw,
        .origin = packet.tunnel.origin,
        .depth = static_cast<std::uint8_t>(outer.depth + 1),
        .start = packet.tunnel.start,
        .headers_before = packet.header_count,
    };
}

}  // namespace hornbill
