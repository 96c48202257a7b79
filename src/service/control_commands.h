#pragma once

#include "capture/live/live_source.h"
#include "service/control_protocol.h"
#include "service/service.h"

namespace hornbill {

// The arguments must outlive what these return.
ControlCommands common_commands(Service& service);
ControlCommands interface_commands(const LiveCapture& capture, Engine& engine);

}  // namespace hornbill
