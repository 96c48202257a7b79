#pragma once

#include "commands/command.h"

namespace hornbill {

extern const Command hunt_command;

}  // namespace hornbill
