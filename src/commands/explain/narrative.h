// The text of an explanation.
#pragma once

#include <string>

#include "base/stats.h"
#include "commands/explain/catalogue.h"
#include "commands/explain/excerpt.h"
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

std::string tell(const Case& facts, const Style& style);
std::string tell_why_not_loaded(const Listing& listing, RuleContext& context, const Style& style);

}  // namespace hornbill::explain
