// The order in which rules are tried, and in which one rule's checks are.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "rules/rule.h"

namespace hornbill {

// By action, then writers of state before its readers, then priority, then sid.
void sort_rules(std::vector<std::unique_ptr<Rule>>& rules, std::vector<Action> actions);

// What many rules ask of the same buffer, as those made from a list do, tells none of them apart.
class CommonContents {
public:
    explicit CommonContents(std::span<const std::unique_ptr<Rule>> rules);

    bool has(const Check& check) const;

private:
    static std::size_t key_of(const Check& check);

    std::unordered_map<std::size_t, std::size_t> counts_;
};

// Sorts a transaction rule's checks, of which its raw payload becomes one. Returns the lead: the
// check whose literal starts the rule. That decides when flowbits are tested and which window of
// a stream counts, so it is chosen as Suricata chooses its fast pattern. Only where it decides
// nothing does a common content give way.
std::optional<std::size_t> order_checks(Rule& rule, const CommonContents& common);

// The least progress at which a check can pass.
Progress earliest_progress(const Check& check);
bool defines_variable(const Check& check);

}  // namespace hornbill
