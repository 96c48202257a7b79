#pragma once

#include <memory>
#include <vector>

#include "rules/rule.h"
#include "rules/rule_context.h"

namespace hornbill {

// One rule's text into rules: two for `<>`, one for each way. Throws an Error that names the fault,
// or RuleSkipped. Files that it names are found in `directory`.
std::vector<std::unique_ptr<Rule>> parse_rule(std::string_view text, RuleContext& context,
                                              std::string_view directory = ".");

}  // namespace hornbill
