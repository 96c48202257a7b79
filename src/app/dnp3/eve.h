#pragma once

#include "protocol/protocol.h"

namespace hornbill::dnp3 {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::dnp3
