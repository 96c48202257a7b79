#pragma once

#include <memory>
#include <span>
#include <string>

#include "base/messages.h"
#include "config/variables.h"
#include "rules/rule.h"

namespace hornbill {

// Applies a threshold.config to the rules. Returns the number of faulty lines, each reported.
std::size_t apply_threshold_file(const std::string& path,
                                 std::span<const std::unique_ptr<Rule>> rules, Variables& variables,
                                 Messages& messages);

}  // namespace hornbill
