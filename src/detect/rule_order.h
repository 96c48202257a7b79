// The order in which rules are tried, and in which one rule's checks are.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "rules/rule.h"

namespace hornbill {

// By action, then writers of state before its readers, then priority, then sid.
void sort_rules(std::vector<std::unique_ptr<Rule>>& rules, std::vector<Action> actions);

// Sorts a transaction rule's checks, of which its raw payload becomes one. Returns the lead: the
// check whose literal starts the rule. That decides when flowbits are tested and which window of
// a stream counts, so it is chosen as Suricata chooses its fast pattern.
std::optional<std::size_t> order_checks(Rule& rule);

// The least progress at which a check can pass.
Progress earliest_progress(const Check& check);
bool defines_variable(const Check& check);

}  // namespace hornbill
