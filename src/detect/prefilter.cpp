#include "detect/prefilter.h"

#include <functional>
#include <map>

namespace hornbill {

void Prefilter::compile(bool long_buffers, bool vectorised) {
    std::ranges::sort(added_);
    added_.erase(std::ranges::unique(added_).begin(), added_.end());
    for (const auto& [literal, rule] : std::exchange(added_, {})) {
        if (literals_.empty() || literals_.back() != literal) {
            literals_.push_back(literal);
            rule_starts_.push_back(static_cast<std::uint32_t>(rules_.size()));
            shortest_ = std::min(shortest_, literal.text.size());
        }
        rules_.push_back(rule);
    }
    rule_starts_.push_back(static_cast<std::uint32_t>(rules_.size()));

    // A short literal near the start gets a table of its own, which reads only as far as it must.
    constexpr std::size_t near_start = 96;
    // So few need no second pass for the long ones.
    const bool has_few = std::ranges::count_if(literals_, std::not_fn(AnchorTable::suits)) <= 96;
    std::map<std::pair<bool, std::size_t>, std::vector<std::uint32_t>> for_tables;
    std::vector<std::uint32_t> for_anchors;
    std::vector<std::uint32_t> for_scanner;
    for (std::uint32_t index = 0; index < literals_.size(); ++index) {
        const Literal& literal = literals_[index];
        const bool is_near = literal.is_short() && literal.latest_end <= near_start;
        const std::size_t width = GramTable::width_for(literal, long_buffers);
        if (AnchorTable::suits(literal) && (long_buffers || literal.is_short())) {
            for_anchors.push_back(index);
        } else if (long_buffers && vectorised && VectorScanner::is_available() && !is_near &&
                   (width < 8 || has_few)) {
            for_scanner.push_back(index);
        } else {
            for_tables[{is_near, width}].push_back(index);
        }
    }
    anchors_ = {literals_, for_anchors};
    for (const auto& [kind, members] : for_tables)
        tables_.emplace_back(literals_, members, kind.second, vectorised);
    if (!for_scanner.empty()) scanner_.emplace(literals_, for_scanner);
}

void Prefilter::prepare(Scratch& scratch) const {
    if (scanner_) scanner_->prepare(scratch.vector);
}

bool Prefilter::scan(Bytes bytes, Scratch& scratch, Candidates& candidates) const {
    if (bytes.size() < shortest_) return false;
    bool has_hint = false;
    std::uint32_t previous = UINT32_MAX;
    const auto add_rules = [&](std::uint32_t literal) {
        if (std::exchange(previous, literal) == literal) return;
        for (std::uint32_t index = rule_starts_[literal]; index < rule_starts_[literal + 1];
             ++index) {
            if (rules_[index] != hint) {
                candidates.add(rules_[index]);
            } else {
                has_hint = true;
            }
        }
    };
    anchors_.scan(bytes, literals_, add_rules);
    for (const GramTable& table : tables_) table.scan(bytes, literals_, add_rules);
    if (!scanner_) return has_hint;
    scratch.found.clear();
    scanner_->scan(bytes, scratch.vector, scratch.found);
    for (const std::uint32_t literal : scratch.found) add_rules(literal);
    return has_hint;
}

}  // namespace hornbill
