#pragma once

#include <string_view>

#include "commands/command.h"
#include "commands/test/spec.h"

namespace hornbill::rule_test {

// A test's logs only have names, which start here. They are never opened.
inline constexpr std::string_view nominal_log_directory = "/nonexistent/output";

// The test's `args`, with what its folder and the community's conventions add to them. The folder
// is the working directory. Throws an Error for an option that a test may not have.
Options options_of(const Spec& spec, const Invocation& call);

bool has_flag(const Options& options, std::string_view spelling);

}  // namespace hornbill::rule_test
