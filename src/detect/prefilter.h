#pragma once

#include <optional>
#include <vector>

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
    // `vectorised` is for buffers that can be long.
    void compile(bool vectorised);
    void prepare(Scratch& scratch) const;

    std::size_t rule_count() const { return added_.size() + rules_.size(); }
    void scan(Bytes bytes, Scratch& scratch, Candidates& candidates) const;

private:
    std::vector<std::pair<Literal, RuleId>> added_;
    std::vector<Literal> literals_;
    std::vector<std::uint32_t> rule_starts_;  // for each literal, into `rules_`
    std::vector<RuleId> rules_;
    std::vector<GramTable> tables_;
    std::optional<VectorScanner> scanner_;
    std::size_t shortest_ = SIZE_MAX;
};

}  // namespace hornbill
