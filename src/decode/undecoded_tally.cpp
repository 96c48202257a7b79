#include "decode/undecoded_tally.h"

#include <fmt/core.h>

namespace hornbill {

std::string name_of(Undecoded what) {
    switch (what.kind) {
        using enum Undecoded::Kind;
        case none: break;
        case link_type: return fmt::format("link_type_{}", what.number);
        case address_family: return fmt::format("address_family_{}", what.number);
        case ether_type: return fmt::format("ethertype_{:#06x}", what.number);
        case llc_sap: return fmt::format("llc_sap_{:#04x}", what.number);
        case ppp_protocol: return fmt::format("ppp_protocol_{:#06x}", what.number);
        case gre_protocol: return fmt::format("gre_protocol_{:#06x}", what.number);
        case ip_protocol: return fmt::format("ip_protocol_{}", what.number);
        case udp_port: return fmt::format("tunnel_on_udp_{}", what.number);
        case encrypted_macsec: return "encrypted_macsec";
        case encrypted_wifi: return "encrypted_wifi";
        case split_or_joined_wifi: return "split_or_joined_wifi";
        case mpls_payload: return "mpls_payload";
        case nsh_payload: return "nsh_payload";
        case erspan_payload: return "erspan_payload";
        case too_many_layers: return "too_many_layers";
    }
    return {};
}

void UndecodedTally::count(Undecoded what) {
    constexpr std::size_t most_kinds = 64;
    ++total_;
    if (by_kind_.size() < most_kinds || by_kind_.contains(what)) ++by_kind_[what];
}

void UndecodedTally::report(Stats& stats) const {
    stats.add("unseen.undecoded", total_);
    for (const auto& [what, count] : by_kind_)
        stats.add("unseen.undecoded_by_kind.*", name_of(what), count);
}

}  // namespace hornbill
