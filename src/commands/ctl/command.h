#pragma once

#include "commands/command.h"

namespace hornbill {

extern const Command ctl_command;

}  // namespace hornbill
