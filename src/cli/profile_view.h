#pragma once

#include <string>

#include "detect/rule_profile.h"
#include "detect/ruleset.h"

namespace hornbill {

// A table of the rules that took longest, at most `rows` of them.
std::string describe_profile(const RuleProfile& profile, const Ruleset& rules, std::size_t rows);

}  // namespace hornbill
