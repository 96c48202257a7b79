#pragma once

#include <string>

#include "protocol/protocol.h"

namespace hornbill {

// The reference of all counters, in Markdown.
std::string list_counters(Protocols protocols);

}  // namespace hornbill
