// What `--engine-analysis` finds out about each rule, from the ruleset that would run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "detect/ruleset.h"

namespace hornbill {

struct AnalysedRule {
    struct Match {
        const Step* step;  // null for a test of a transaction
        std::string keyword;
        std::string pattern;  // of a content, as it is written

        const Content* content() const { return std::get_if<Content>(step); }
    };
    // A buffer, the raw payload, or a test of a transaction.
    struct Part {
        std::string name;
        const Buffer* buffer;  // if it is one
        bool is_payload, is_of_protocol;
        std::vector<Match> matches;
    };
    // The content by which the rule is found.
    struct Lead {
        std::size_t part, match;
        Literal literal;
    };

    // These two need a lead.
    const Part& lead_part() const { return parts[lead->part]; }
    const Match& lead_match() const { return lead_part().matches[lead->match]; }

    const Rule* rule;
    const Protocol* protocol;  // null if it is for any
    std::vector<Part> parts{};
    std::optional<Lead> lead{};
    std::vector<std::string> warnings{}, notes{};
};

class RuleAnalysis {
public:
    // The rules must have kept their text.
    explicit RuleAnalysis(LoadedRules loaded);

    // In the order of their files.
    const std::vector<AnalysedRule>& rules() const { return rules_; }
    const std::vector<LoadedRules::Refused>& refused() const { return ruleset_.loaded().refused; }

private:
    std::vector<const Rule*> written_;
    Ruleset::Leads leads_;
    Ruleset ruleset_;
    std::vector<AnalysedRule> rules_;
};

// Fills in the warnings and the notes.
void add_advice(std::vector<AnalysedRule>& rules);

}  // namespace hornbill
