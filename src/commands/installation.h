// How this program was built, and where its files are.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hornbill {

// `-V`. Tools take the first number in it for Suricata's version.
std::string version_line();
// `--build-info`, with the lines that suricata-update reads.
std::string build_info();
// Its features, with spaces between them.
std::string_view build_features();

// The directory of the starter rules, if they are where an installation or a checkout has them.
std::optional<std::string> find_starter_rules();

}  // namespace hornbill
