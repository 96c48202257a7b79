#pragma once

#include <string_view>

#include "rules/rule_context.h"

namespace hornbill {

// The Suricata whose behaviour this is.
inline constexpr std::string_view suricata_version = "8.0.6";

// Of that version, with tests such as `>= 7.0.4 < 8`. Throws an Error if they are malformed.
bool version_passes_all(std::string_view tests);

// For the keyword `requires`. Throws an Error if the text is malformed.
bool requirements_are_met(std::string_view text, const RuleContext& context);

// Those that `requires: feature` finds.
std::vector<std::string_view> provided_features(const Vocabulary& vocabulary, const RuleFacts& run);

}  // namespace hornbill
