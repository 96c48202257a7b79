// The `http` object of EVE records.
#pragma once

#include <memory>

#include "config/setting.h"
#include "protocol/record.h"

namespace hornbill::http {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::http
