// What `--dump-config` and `--list-app-layer-*` print, in the forms that Suricata's tools read.
#pragma once

#include <string>

#include "protocol/protocol_list.h"

namespace hornbill {

// A line `key = value` for each setting.
std::string dump_config(const Setting& config);

// These leave out the protocols that are disabled.
std::string list_protocols(const ProtocolList& protocols);
std::string list_hooks(const ProtocolList& protocols);
std::string list_frames(const ProtocolList& protocols);

}  // namespace hornbill
