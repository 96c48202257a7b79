#pragma once

#include <string_view>

#include "base/file.h"
#include "commands/report/findings.h"
#include "commands/report/remarks.h"

namespace hornbill::report {

// The log's text goes into the page only as JSON, from which the page's script makes text nodes.
// `capture` is what the user says that the log was made from, or empty.
void write_page(OpenFile& file, const Findings& findings, const Remarks& remarks,
                std::string_view capture);

}  // namespace hornbill::report
