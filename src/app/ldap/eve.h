// The `ldap` object of EVE.
#pragma once

#include <memory>

#include "config/setting.h"
#include "protocol/record.h"

namespace hornbill::ldap {

// With the option `passwords`, it also writes the values that are known to hold one.
std::unique_ptr<Recorder> make_recorder(const Setting& options);
// Alerts never show those.
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::ldap
