#pragma once

#include <string_view>

#include "base/messages.h"
#include "capture/source.h"
#include "config/setting.h"
#include "rules/loader.h"

namespace hornbill {

// `hornbill explain`: inspects the capture with all the rules, writes no file, and prints what
// became of one rule, given as SID or GID:SID. Throws an Error.
void run_explain(std::string_view sid, const Setting& config, RuleSources rules, Source& capture,
                 Messages& messages);

}  // namespace hornbill
