#pragma once

#include "config/config.h"

namespace hornbill {

// The project's suricata.yaml, so that the file and the defaults cannot differ.
Config built_in_config();

}  // namespace hornbill
