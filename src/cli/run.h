#pragma once

#include "commands/command.h"

namespace hornbill {

// What the program does without a subcommand: on files, on live traffic, or on a queue of captures.
void run_engine(const Invocation& call);

// `hornbill -T`
void test_config(const Invocation& call);

}  // namespace hornbill
