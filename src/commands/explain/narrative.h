// From what a run has recorded to an explanation.
#pragma once

#include "base/stats.h"
#include "commands/explain/catalogue.h"
#include "commands/explain/explanation.h"
#include "commands/explain/record.h"
#include "detect/ruleset.h"
#include "worker/settings.h"

namespace hornbill::explain {

// All that is known after the run.
struct Case {
    const Catalogue& catalogue;
    const Rule& rule;
    const Outline& outline;
    const Record& record;
    const Settings& settings;
    const Ruleset& ruleset;
    const Stats& stats;
};

Explanation tell(const Case& facts);
Explanation tell_why_not_loaded(const Listing& listing, RuleContext& context);

}  // namespace hornbill::explain
