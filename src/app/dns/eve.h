// The `dns` object of EVE, in its versions 2 and 3.
#pragma once

#include <memory>

#include "config/setting.h"
#include "inspect/record.h"

namespace hornbill::dns {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
// Alerts always carry version 3, in the detailed format.
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::dns
