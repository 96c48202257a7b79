#pragma once

#include <bitset>
#include <optional>
#include <utility>
#include <vector>

#include "base/interval_set.h"
#include "config/row.h"
#include "config/variables.h"
#include "decode/packet.h"

namespace hornbill {

struct DecoderSettings {
    // Reads the `decoder` section.
    DecoderSettings(const Setting& section, Variables& variables);

    NumberSet teredo_ports, vxlan_ports, geneve_ports;                       // empty if disabled
    std::vector<std::pair<std::uint16_t, bool (*)(Packet&)>> fixed_tunnels;  // the others, by port
    std::uint8_t max_layers = 0;

    // False for nearly every UDP datagram, at the cost of two loads.
    bool may_be_tunnel(std::uint16_t source_port, std::uint16_t destination_port) const {
        return tunnel_ports_[source_port] || tunnel_ports_[destination_port];
    }

private:
    std::bitset<65536> tunnel_ports_;
};

// Those of the `decoder` section.
extern const SettingRows decoder_rows;

// Decodes one layer. It stops at a tunnel or a fragment, whose content is a layer of its own.
Packet decode(const Layer& layer, const DecoderSettings& settings);

// The same for what needs only the outermost IP header and the one after it.
Packet decode_outside_of_tunnels(const Layer& wire);

// What a packet that `has_inner_layer` carries. Its `wire` is that of the packet's own layer.
Layer inner_layer(const Packet& packet);

// For an ICMPv4 "destination unreachable": the TCP or UDP packet that it quotes.
std::optional<Endpoints> quoted_endpoints(const Packet& packet);

}  // namespace hornbill
