// The files that `--engine-analysis` writes.
#pragma once

#include <string>

#include "config/row.h"
#include "engine/analysis/rule_analysis.h"

namespace hornbill {

extern const SettingRows analysis_rows;

void write_analysis(const RuleAnalysis& analysis, const Setting& config,
                    const std::string& directory);

}  // namespace hornbill
