#pragma once

#include <optional>
#include <vector>

#include "detect/anchor_table.h"
#include "detect/candidates.h"
#include "detect/gram_table.h"
#include "detect/vector_scanner.h"

namespace hornbill {

// The literals of the rules that read one kind of buffer. One scan names every rule that can match.
class Prefilter {
public:
    struct Scratch {
        VectorScanner::Scratch vector;
        std::vector<std::uint32_t> found;
    };

    void add(const Literal& literal, RuleId rule) { added_.emplace_back(literal, rule); }
    // The vector scanner is slow to compile, so it gets only what it is quicker at: short literals
    // in
    // long buffers.
    void compile(bool long_buffers, bool vectorised);
    void prepare(Scratch& scratch) const;

    std::size_t rule_count() const { return added_.size() + rules_.size(); }
    void scan(Bytes bytes, Scratch& scratch, Candidates& candidates) const;

private:
    std::vector<std::pair<Literal, RuleId>> added_;
    std::vector<Literal> literals_;
    std::vector<std::uint32_t> rule_starts_;  // for each literal, into `rules_`
    std::vector<RuleId> rules_;
    AnchorTable anchors_;
    std::vector<GramTable> tables_;
    std::optional<VectorScanner> scanner_;
    std::size_t shortest_ = SIZE_MAX;
};

}  // namespace hornbill
