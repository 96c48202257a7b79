#include "rules/decrypted.h"

#include <algorithm>

namespace hornbill {
namespace {

bool reads_bytes(const Rule& rule) {
    return rule.type >= RuleType::frame || !rule.payload.empty() || rule.event_key ||
           rule.tests_by_script() || !rule.payload_sizes.contains(0);
}

// It passes packets one by one, for their ends and their flow's state alone.
bool passes_every_packet(const Rule& rule) {
    return rule.action == Action::pass && rule.type == RuleType::packet &&
           rule.packet_tests.empty() && rule.checks.empty() && rule.effects.empty();
}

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

bool applies_inside(const Rule& rule, bool wants_protocol) {
    return reads_bytes(rule) || wants_protocol || rule.protocols != ProtocolSet::any() ||
           passes_every_packet(rule);
}

Packet on_plain_port(const PacketContext& context) {
    Packet packet = context.packet;
    const bool is_request = context.direction == Direction::to_server;
    (is_request ? packet.ends.destination_port : packet.ends.source_port) = context.plain_port;
    return packet;
}

bool fits_either_port(const RuleHeader& header, const Rule& rule, const PacketContext& context) {
    if (!reads_bytes(rule))
        return header.matches(rule.action == Action::pass ? context.packet
                                                          : on_plain_port(context));
    if (header.matches(on_plain_port(context))) return true;
    const bool is_request = context.direction == Direction::to_server;
    return header.matches(context.packet) && !is_for_plaintext(rule) &&
           !is_exclusion((is_request ? header.destination_ports : header.source_ports).get());
}

}  // namespace hornbill
