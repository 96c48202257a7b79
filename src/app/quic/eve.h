// The `quic` object of EVE.
#pragma once

#include <memory>

#include "config/setting.h"
#include "protocol/record.h"

namespace hornbill::quic {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::quic
