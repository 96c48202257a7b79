// The lines of http.log.
#pragma once

#include <memory>

#include "config/setting.h"
#include "protocol/line_writer.h"

namespace hornbill::http {

std::unique_ptr<LineWriter> make_line_writer(const Setting& entry);

}  // namespace hornbill::http
