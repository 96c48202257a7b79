// The `http` object of EVE for a stream, which for DNS over HTTP/2 a `dns` object follows.
#pragma once

#include <memory>

#include "config/setting.h"
#include "protocol/record.h"

namespace hornbill::http2 {

std::unique_ptr<Recorder> make_recorder(const Setting& options);
Describer make_describer(const Setting& alert_options);

// It takes the options of DNS.
std::unique_ptr<Recorder> make_doh_recorder(const Setting& options);
Describer make_doh_describer(const Setting& alert_options);

}  // namespace hornbill::http2
