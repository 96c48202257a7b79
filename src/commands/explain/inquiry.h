#pragma once

#include "capture/source.h"
#include "commands/explain/explanation.h"

namespace hornbill::explain {

// Inspects the capture with all the rules, and tells what became of one, given as SID or GID:SID.
// It writes no file. Throws an Error if no rule file has that rule.
Explanation inquire(std::string_view sid, const Setting& config, RuleSources sources,
                    Source& capture, Messages& messages);

}  // namespace hornbill::explain
