// Where the rules, the configuration and the traffic do not fit together.
#pragma once

#include "engine/blueprint.h"

namespace hornbill {

// Once the rules are loaded. Throws an Error if they or the logs need a `magic-file` that is
// faulty.
void advise_on_rules(const Blueprint& blueprint, Log& log);

// At the end of a run: if `HOME_NET` or `EXTERNAL_NET` kept rules from most of its flows.
void advise_on_networks(const Blueprint& blueprint, const Stats& stats, Log& log);

}  // namespace hornbill
