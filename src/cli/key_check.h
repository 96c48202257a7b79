#pragma once

#include <string_view>

#include "base/messages.h"
#include "config/setting.h"

namespace hornbill {

// Warns if the key of a --set looks like a mistake. `config` has been given it, and `built_in` not.
void check_key(std::string_view key, const Setting& config, const Setting& built_in,
               Messages& messages);

}  // namespace hornbill
