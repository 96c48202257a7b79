// The `ftp` object of EVE.
#pragma once

#include "protocol/protocol.h"

namespace hornbill::ftp {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);

}  // namespace hornbill::ftp
