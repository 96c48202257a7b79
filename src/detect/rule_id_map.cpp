#include "detect/rule_id_map.h"

#include <algorithm>
#include <map>

namespace hornbill {
namespace {

constexpr RuleId gone = UINT32_MAX;

}  // namespace

RuleIdMap::RuleIdMap(const Ruleset& earlier, const Ruleset& later)
    : ruleset{later}, successors_(earlier.size(), gone) {
    // The two halves of a rule with `<>` have one text, and keep their order.
    std::multimap<std::size_t, RuleId> unclaimed;
    for (RuleId id = 0; id < later.size(); ++id)
        unclaimed.emplace(later[id].rule->label.text_hash, id);
    for (RuleId id = 0; id < earlier.size(); ++id) {
        const auto [same, end] = unclaimed.equal_range(earlier[id].rule->label.text_hash);
        if (same != end) successors_[id] = unclaimed.extract(same).mapped();
    }
}

void RuleIdMap::carry_over(Transaction& transaction) const {
    for (const Direction direction : both_directions) {
        PoolVector<PartialMatch>& partials = transaction.notes.partial_matches[direction];
        for (PartialMatch& partial : partials) partial.rule = successors_[partial.rule];
        std::erase_if(partials, [](const PartialMatch& partial) { return partial.rule == gone; });
        std::ranges::sort(partials, {}, &PartialMatch::rule);
    }
}

}  // namespace hornbill
