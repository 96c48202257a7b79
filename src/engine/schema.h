#pragma once

#include "config/schema.h"
#include "protocol/protocol_list.h"

namespace hornbill {

// The rows of every part of the engine, and the keys of Suricata that no part has. A program adds
// those of its own.
Schema engine_schema(Protocols protocols);

}  // namespace hornbill
