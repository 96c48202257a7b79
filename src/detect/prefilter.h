#pragma once

#include <optional>
#include <vector>

#include "detect/anchor_table.h"
#include "detect/candidates.h"
#include "detect/gram_table.h"

namespace hornbill {

// The literals of the rules that read one kind of buffer. One scan names every rule that can match.
class Prefilter {
public:
    // In place of a rule: the literal only shows that another scan is worth making.
    static constexpr RuleId hint = UINT32_MAX;

    void add(const Literal& literal, RuleId rule) { added_.emplace_back(literal, rule); }
    void compile(bool long_buffers, Vectors vectors);

    std::size_t rule_count() const { return added_.size() + rules_.size(); }
    // Returns whether it has found a hint.
    bool scan(Bytes bytes, Candidates& candidates) const;

private:
    void gather_literals();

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

// Most rules on packets say what a packet starts with, and few large packets start so. Those are
// spared the search for such rules' literals further on.
struct PacketPrefilter {
    static constexpr std::size_t large = 256;

    // `opening` is another literal of the rule, at a fixed place, if it has one.
    void add(const Literal& literal, const std::optional<Literal>& opening, RuleId rule) {
        all.add(literal, rule);
        if (opening && !AnchorTable::suits(literal)) {
            first_look.add(*opening, Prefilter::hint);
        } else {
            first_look.add(literal, rule);
        }
    }
    void scan(Bytes bytes, Candidates& candidates) const {
        if (bytes.size() < large || first_look.scan(bytes, candidates)) all.scan(bytes, candidates);
    }

    Prefilter all, first_look;
};

}  // namespace hornbill
