#pragma once

#include "commands/command.h"

namespace hornbill {

extern const Command explain_command;

}  // namespace hornbill
