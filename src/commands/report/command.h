#pragma once

#include "commands/command.h"

namespace hornbill {

extern const Command report_command;

}  // namespace hornbill
