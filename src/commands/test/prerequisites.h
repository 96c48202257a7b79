// Whether a test or a check is meant for this engine. These return the reason if it is not, and
// throw an Error for what they do not understand.
#pragma once

#include <optional>
#include <string>

#include "commands/test/yaml_tree.h"

namespace hornbill::rule_test {

using Excuse = std::optional<std::string>;

// Of a test or a check: its `requires`, and its limits on the version.
Excuse unmet_requirement(const YamlNode& map);
// The value of `skip`.
Excuse reason_to_skip(const YamlNode& skip);

}  // namespace hornbill::rule_test
