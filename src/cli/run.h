#pragma once

#include "commands/command.h"

namespace hornbill {

// What the program does without a subcommand: on files, on live traffic, or on a queue of captures.
void run_engine(const Invocation& call);

// `hornbill -T`
void test_config(const Invocation& call);
// `hornbill --engine-analysis`
void analyse_engine(const Invocation& call);
// `hornbill --dump-features`
void dump_features(const Invocation& call);

}  // namespace hornbill
