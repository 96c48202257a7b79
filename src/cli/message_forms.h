// How messages are spelt, for people and for programs.
#pragma once

#include <string>

#include "base/messages.h"
#include "base/time.h"

namespace hornbill {

// Each of these gives whole lines.
std::string as_log_lines(const Remark& remark, Time time);
// EVE's records of the type `engine`.
std::string as_json_lines(const Remark& remark, Time time);

}  // namespace hornbill
