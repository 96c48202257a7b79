#include "rules/decrypted.h"

#include <algorithm>

namespace hornbill {
namespace {

// As `!80` is.
bool is_exclusion(const SharedSet<std::uint64_t>* ports) {
    return ports != nullptr && ports->contains(0) && ports->contains(UINT16_MAX);
}

// Emerging Threats says so of rules such as "HTTP traffic on port 443".
bool is_for_plaintext(const Rule& rule) {
    return std::ranges::any_of(rule.label.metadata, [](const auto& entry) {
        return entry->first == "tls_state" && entry->second == "plaintext";
    });
}

}  // namespace

Packet on_plain_port(const PacketContext& context) {
    Packet packet = context.packet;
    const bool is_request = context.direction == Direction::to_server;
    (is_request ? packet.ends.destination_port : packet.ends.source_port) = context.plain_port;
    return packet;
}

bool fits_either_port(const RuleHeader& header, const Rule& rule, const PacketContext& context) {
    if (header.matches(on_plain_port(context))) return true;
    const bool is_request = context.direction == Direction::to_server;
    return header.matches(context.packet) && !is_for_plaintext(rule) &&
           !is_exclusion((is_request ? header.destination_ports : header.source_ports).get());
}

}  // namespace hornbill
