#pragma once

#include "commands/command.h"
#include "commands/test/result.h"

namespace hornbill::rule_test {

// Runs the test in the working directory, and sets its variables in the environment. The engine
// only rehearses: it opens no log or socket and saves no dataset, and the checks get the records.
// Throws an Error if the test is broken.
Result rehearse(const Invocation& call);

}  // namespace hornbill::rule_test
