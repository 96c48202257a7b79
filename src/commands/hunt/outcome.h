// The end of a hunt. The last step may run anywhere, so it saves what the user is to be told.
#pragma once

#include "commands/hunt/hunt.h"

namespace hornbill::hunt {

struct Outcome {
    static auto fields(auto& self) {
        return std::tie(self.facts, self.totals, self.summary, self.warnings);
    }

    Facts facts;  // as they are once the datasets are saved
    std::string totals, summary;
    std::vector<std::string> warnings;
};

// Once the logs are whole. From here on the hunt is finished.
void conclude(const Hunt& hunt, Outcome outcome);
// Saves the datasets of a finished hunt and deletes its work, unless that has been done.
void tidy_up(const Folder& folder);
void tell_outcome(const Hunt& hunt);

}  // namespace hornbill::hunt
