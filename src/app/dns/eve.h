// The `dns` object of EVE, in its versions 2 and 3.
#pragma once

#include <memory>

#include "config/setting.h"
#include "protocol/record.h"

namespace hornbill::dns {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
// Alerts always carry version 3, in the detailed format.
Describer make_describer(const Setting& alert_options);
// For the record of a protocol that carries DNS: version 3, or nothing if the options filter it
// out.
Describer make_carried_writer(const Setting& options);

}  // namespace hornbill::dns
