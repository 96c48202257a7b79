// The rules by which indicators are looked for: one for each place where they can occur.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/rule_context.h"

namespace hornbill::ioc {

// Where the rule with that sid looks, such as `in a DNS query`, if it is one of these.
std::optional<std::string_view> site_of(std::uint64_t sid);

// Reads the files, and makes only the rules that their kinds of indicator need. Throws an Error
// for a file that cannot be read, or of which nothing is understood.
std::vector<std::unique_ptr<Rule>> rules_for_indicators(std::span<const std::string> files,
                                                        RuleContext& context, Messages& messages);

}  // namespace hornbill::ioc
