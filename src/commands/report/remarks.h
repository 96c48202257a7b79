// What a report lacks, in sentences for the terminal and the page.
#pragma once

#include <string>
#include <vector>

#include "commands/report/findings.h"

namespace hornbill::report {

struct Remarks {
    Coverage::Verdict coverage;
    std::vector<std::string> faults;     // what makes the page's counts fall short
    std::vector<std::string> omissions;  // what else was read, but did not fit
};

Remarks remark_on(const Findings& findings);

}  // namespace hornbill::report
