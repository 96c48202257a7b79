#pragma once

#include "commands/command.h"

namespace hornbill {

extern const Command tune_command;

}  // namespace hornbill
