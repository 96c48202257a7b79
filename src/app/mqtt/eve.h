// The `mqtt` object of EVE.
#pragma once

#include <memory>

#include "config/setting.h"
#include "protocol/record.h"

namespace hornbill::mqtt {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
// Alerts never carry a password.
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::mqtt
