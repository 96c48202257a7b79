#pragma once

#include <span>
#include <string>

#include "base/messages.h"

namespace hornbill {

// `hornbill report`, given the words after it. Throws an Error.
void run_report(std::span<const std::string> arguments, Messages& messages);

}  // namespace hornbill
