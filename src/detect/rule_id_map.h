#pragma once

#include <vector>

#include "detect/ruleset.h"
#include "protocol/transaction.h"

namespace hornbill {

// How one ruleset follows another. A rule whose text is unchanged goes on where it had stopped.
class RuleIdMap {
public:
    RuleIdMap(const Ruleset& earlier, const Ruleset& later);

    // Renumbers the transaction's partial matches, and forgets those of rules that have gone.
    void carry_over(Transaction& transaction) const;

    const Ruleset& ruleset;  // the later one

private:
    std::vector<RuleId> successors_;  // by the earlier id
};

}  // namespace hornbill
