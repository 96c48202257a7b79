#pragma once

#include "commands/command.h"

namespace hornbill {

extern const Command carve_command;

}  // namespace hornbill
