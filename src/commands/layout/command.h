#pragma once

#include "commands/command.h"

namespace hornbill {

extern const Command layout_command;

}  // namespace hornbill
