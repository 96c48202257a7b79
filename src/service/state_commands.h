#pragma once

#include "service/control_protocol.h"
#include "service/service.h"

namespace hornbill {

// The service must outlive the commands.
void add_dataset_commands(ControlCommands& commands, Service& service);
// Those about host bits, flows and memory caps.
void add_traffic_commands(ControlCommands& commands, Service& service);

}  // namespace hornbill
