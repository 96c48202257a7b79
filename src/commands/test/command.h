#pragma once

#include "commands/command.h"

namespace hornbill {

extern const Command test_command;

}  // namespace hornbill
