#pragma once

#include <span>
#include <string>

#include "commands/test/result.h"

namespace hornbill::rule_test {

// The XML that CI services read.
std::string as_junit(std::span<const Result> results);

}  // namespace hornbill::rule_test
