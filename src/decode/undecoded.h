// Traffic that a packet carries and the decoder cannot reach. Control frames are not traffic.
#pragma once

#include <compare>
#include <cstdint>

namespace hornbill {

struct Undecoded {
    enum class Kind : std::uint8_t {
        none,
        // These come with the number that is not known.
        link_type,
        address_family,
        ether_type,
        llc_sap,
        ppp_protocol,
        gre_protocol,
        ip_protocol,
        udp_port,
        // These come without.
        encrypted_macsec,
        encrypted_wifi,
        split_or_joined_wifi,
        mpls_payload,
        nsh_payload,
        erspan_payload,
        too_many_layers,
    };

    Kind kind = Kind::none;
    std::uint16_t number = 0;

    bool exists() const { return kind != Kind::none; }
    auto operator<=>(const Undecoded&) const = default;
};

}  // namespace hornbill
