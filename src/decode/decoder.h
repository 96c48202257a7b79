#pragma once

#include <optional>

#include "base/interval_set.h"
#include "config/setting.h"
#include "config/variables.h"
#include "decode/packet.h"

namespace hornbill {

struct DecoderSettings {
    // Reads the `decoder` section.
    DecoderSettings(const Setting& section, Variables& variables);

    NumberSet teredo_ports, vxlan_ports, geneve_ports;  // empty if disabled
};

// Decodes one layer. It stops at a tunnel or a fragment, whose content is a layer of its own.
Packet decode(const Layer& layer, const DecoderSettings& settings);

// For an ICMPv4 "destination unreachable": the TCP or UDP packet that it quotes.
std::optional<Endpoints> quoted_endpoints(const Packet& packet);

}  // namespace hornbill
