// How rules, which are written for traffic in the clear, apply to a decrypted stream.
#pragma once

#include "rules/rule.h"

namespace hornbill {

// Whether the rule is tried on a decrypted stream too, and not only on the wire. One that merely
// excludes protocols, as `app-layer-protocol:!tls` does, has had its answer there.
bool applies_inside(const Rule& rule, bool wants_protocol);

// The packet, as if the server had the port that its service has in the clear.
Packet on_plain_port(const PacketContext& context);

// Whether the rule's header, or a part of it, fits a packet that has a `plain_port`. Either port
// will do, unless the rule is about a service on the wrong one, or exempts that on the real one.
bool fits_either_port(const RuleHeader& header, const Rule& rule, const PacketContext& context);

}  // namespace hornbill
