// Where the rules, the configuration and the traffic do not fit together.
#pragma once

#include "worker/settings.h"

namespace hornbill {

// Once the rules are loaded. Throws an Error if they or the logs need a `magic-file` that is
// faulty.
void advise_on_rules(const Settings& settings, Messages& messages);

// At the end of a run: if `HOME_NET` or `EXTERNAL_NET` kept rules from most of its flows.
void advise_on_networks(const Settings& settings, const Stats& stats, Messages& messages);

}  // namespace hornbill
