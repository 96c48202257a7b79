// Where the rules, the configuration and the traffic do not fit together.
#pragma once

#include "detect/ruleset.h"
#include "worker/settings.h"

namespace hornbill {

// Once the rules are loaded. Throws an Error if they or the logs need a `magic-file` that is
// faulty.
void advise_on_rules(const Settings& settings, const Setting& config, const Ruleset* ruleset,
                     Messages& messages);

// At the end of a run: if `HOME_NET` or `EXTERNAL_NET` kept rules from most of its flows.
void advise_on_networks(const Settings& settings, const Ruleset& ruleset, const Stats& stats,
                        Messages& messages);

}  // namespace hornbill
