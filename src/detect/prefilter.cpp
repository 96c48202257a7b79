#include "detect/prefilter.h"

#include <map>

namespace hornbill {
namespace {

enum class Reach : std::uint8_t { first_bytes, near_start, near_end, anywhere };

Reach reach_of(const Literal& literal) {
    if (literal.latest_end <= 12) return Reach::first_bytes;
    if (literal.latest_end <= 96) return Reach::near_start;
    return literal.at_end ? Reach::near_end : Reach::anywhere;
}

}  // namespace

void Prefilter::compile(bool vectorised) {
    std::ranges::sort(added_);
    for (const auto& [literal, rule] : std::exchange(added_, {})) {
        if (literals_.empty() || literals_.back() != literal) {
            literals_.push_back(literal);
            rule_starts_.push_back(static_cast<std::uint32_t>(rules_.size()));
            shortest_ = std::min(shortest_, literal.text.size());
        }
        rules_.push_back(rule);
    }
    rule_starts_.push_back(static_cast<std::uint32_t>(rules_.size()));

    // Literals of like reach share a table, so that each table reads only as far as it must.
    std::map<std::pair<Reach, std::size_t>, std::vector<std::uint32_t>> groups;
    std::vector<std::uint32_t> for_scanner;
    for (std::uint32_t index = 0; index < literals_.size(); ++index) {
        const Literal& literal = literals_[index];
        // Where all buffers are short, one pass beats several.
        const Reach reach =
            vectorised || literal.text.size() < 4 ? reach_of(literal) : Reach::anywhere;
        (vectorised && reach == Reach::anywhere ? for_scanner
                                                : groups[{reach, GramTable::width_for(literal)}])
            .push_back(index);
    }
    for (const auto& [kind, members] : groups) tables_.emplace_back(literals_, members);
    if (!for_scanner.empty()) scanner_.emplace(literals_, for_scanner);
}

void Prefilter::prepare(Scratch& scratch) const {
    if (scanner_) scanner_->prepare(scratch.vector);
}

void Prefilter::scan(Bytes bytes, Scratch& scratch, Candidates& candidates) const {
    if (bytes.size() < shortest_) return;
    std::uint32_t previous = UINT32_MAX;
    const auto add_rules = [&](std::uint32_t literal) {
        if (std::exchange(previous, literal) == literal) return;
        candidates.add(std::span{rules_}.subspan(
            rule_starts_[literal], rule_starts_[literal + 1] - rule_starts_[literal]));
    };
    for (const GramTable& table : tables_) table.scan(bytes, literals_, add_rules);
    if (!scanner_) return;
    scratch.found.clear();
    scanner_->scan(bytes, scratch.vector, scratch.found);
    for (const std::uint32_t literal : scratch.found) add_rules(literal);
}

}  // namespace hornbill
