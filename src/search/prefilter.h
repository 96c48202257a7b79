#pragma once

#include <functional>
#include <span>
#include <vector>

#include "search/anchor_table.h"
#include "search/candidates.h"
#include "search/gram_table.h"

namespace hornbill {

// The literals of the rules that read one kind of buffer. One scan names every rule that can match.
class Prefilter {
public:
    // In place of a rule: the literal only shows that another scan is worth making.
    static constexpr RuleId hint = UINT32_MAX;
    // Numbers the rules that share a literal, if they are many. A scan then names only that crowd.
    using NameCrowd = std::function<std::uint32_t(std::span<const RuleId>)>;

    void add(const Literal& literal, RuleId rule) { added_.emplace_back(literal, rule); }
    void compile(bool long_buffers, Vectors vectors, const NameCrowd& name_crowd = {});

    std::size_t rule_count() const { return added_.size() + rules_.size(); }
    // Returns whether it has found a hint.
    bool scan(Bytes bytes, Candidates& candidates) const;

private:
    static constexpr RuleId first_crowd = RuleId{1} << 31U;

    void gather_literals(const NameCrowd& name_crowd);

    std::vector<std::pair<Literal, RuleId>> added_;
    std::vector<Literal> literals_;
    std::vector<char> texts_;  // theirs, side by side, since each rule lies in a page of its own
    std::vector<std::uint32_t> rule_starts_;  // for each literal, into `rules_`
    std::vector<RuleId> rules_;
    AnchorTable anchors_;
    std::vector<GramTable> tables_;
    std::vector<std::uint32_t> searched_;  // literals too few to be worth a table
    std::size_t shortest_ = SIZE_MAX;
};

}  // namespace hornbill
