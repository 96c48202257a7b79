// The limits that may keep a rule from seeing what it looks for.
#pragma once

#include <string>
#include <vector>

#include "base/stats.h"
#include "rules/rule.h"

namespace hornbill::explain {

using Limits = std::vector<const CounterRow*>;

// Those that the packet's flow has hit so far, as far as they concern what the rule reads.
Limits limits_of_flow(const Rule& rule, const PacketContext& context);
// Those that the matching of the rule has hit in a whole run.
Limits limits_of_matching(const Rule& rule, const Stats& stats);
// Nothing is known of what such flows hold, so any rule on content may concern them.
Limits limits_of_decryption(const Rule& rule, const Stats& stats);

// Its setting, or else its counter.
std::string_view name_of_limit(const CounterRow& limit);
// With what happened, and the cure.
std::string describe_limit(const CounterRow& limit);

}  // namespace hornbill::explain
