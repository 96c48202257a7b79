#pragma once

#include <span>

#include "commands/options.h"

namespace hornbill {

// Throws an Error for an unknown option or a faulty value.
Options parse_options(std::span<char*> arguments);

}  // namespace hornbill
