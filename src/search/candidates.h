#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace hornbill {

// A rule's place in the ruleset's order.
using RuleId = std::uint32_t;

// The rules that are worth trying, each once.
class Candidates {
public:
    explicit Candidates(std::size_t rule_count) : present_(rule_count) {}

    void add(RuleId rule) {
        if (present_[rule]) return;
        present_[rule] = true;
        rules_.push_back(rule);
    }
    void add(std::span<const RuleId> rules) {
        for (const RuleId rule : rules) add(rule);
    }

    // A crowd stands for rules that share a literal, until it is taken out to pick among them.
    void add_crowd(std::uint32_t crowd) {
        if (std::ranges::find(crowds_, crowd) == crowds_.end()) crowds_.push_back(crowd);
    }
    std::optional<std::uint32_t> take_crowd() {
        if (crowds_.empty()) return std::nullopt;
        const std::uint32_t crowd = crowds_.back();
        crowds_.pop_back();
        return crowd;
    }

    bool empty() const { return rules_.empty(); }
    std::span<const RuleId> in_order() {
        std::ranges::sort(rules_);
        return rules_;
    }
    void clear() {
        for (const RuleId rule : rules_) present_[rule] = false;
        rules_.clear();
    }

private:
    std::vector<bool> present_;
    std::vector<RuleId> rules_;
    std::vector<std::uint32_t> crowds_;
};

}  // namespace hornbill
