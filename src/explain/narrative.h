// The text of an explanation.
#pragma once

#include <string>

#include "base/stats.h"
#include "engine/blueprint.h"
#include "explain/catalogue.h"
#include "explain/excerpt.h"
#include "explain/record.h"

namespace hornbill::explain {

// All that is known after the run.
struct Case {
    const Catalogue& catalogue;
    const Rule& rule;
    const Outline& outline;
    const Record& record;
    const Blueprint& blueprint;
    const Stats& stats;
};

std::string tell(const Case& facts, const Style& style);
std::string tell_why_not_loaded(const Listing& listing, RuleContext& context, const Style& style);

}  // namespace hornbill::explain
