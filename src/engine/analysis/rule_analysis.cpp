#include "engine/analysis/rule_analysis.h"

#include <algorithm>

#include "base/text.h"
#include "rules/rule_parser.h"

namespace hornbill {
namespace {

// A rule with `<>` is two in a row, of which the first is as it was written.
std::vector<const Rule*> as_written(const LoadedRules& loaded) {
    std::vector<const Rule*> rules;
    for (const std::unique_ptr<Rule>& rule : loaded.rules)
        if (rules.empty() || rules.back()->label.text != rule->label.text)
            rules.push_back(rule.get());
    return rules;
}

const Protocol* protocol_of(const Rule& rule, const RuleParts& text, const ProtocolList& all) {
    if (const auto* named = all.find(lowercase(cut(text.header.protocol, ':').before)))
        return named->protocol;
    if (rule.protocols == ProtocolSet::any()) return nullptr;
    const auto found = std::ranges::find_if(
        all, [&](const ProtocolList::Entry& entry) { return rule.protocols.contains(entry.id); });
    return found != all.end() ? found->protocol : nullptr;
}

std::string_view between_quotes(std::string_view argument) {
    const std::size_t open = argument.find('"'), close = argument.rfind('"');
    return open < close ? argument.substr(open + 1, close - open - 1) : argument;
}

AnalysedRule::Match match_of(const Step* step, OptionSet origin, const RuleParts& text) {
    AnalysedRule::Match match{step, "hook", ""};
    for (std::size_t place = text.options.size(); place > 0; --place) {
        if (!origin.has(place)) continue;
        match.keyword = lowercase(text.options[place - 1].name);
        match.pattern = between_quotes(text.options[place - 1].argument);
    }
    if (match.content() != nullptr) match.keyword = "content";
    return match;
}

class Analyser {
public:
    Analyser(const Rule& rule, const Literal* lead, const ProtocolList& protocols)
        : text_{split_rule(rule.label.text)},
          lead_{lead},
          result_{&rule, protocol_of(rule, text_, protocols)} {}

    AnalysedRule analyse() && {
        const Rule& rule = *result_.rule;
        if (!rule.payload.empty()) add_payload(rule.payload);
        for (const Check& check : rule.checks) {
            if (check.is_of_payload()) {
                add_payload(check.steps);
            } else if (check.view != nullptr) {
                const Buffer* buffer = check.view->buffer;
                add({std::string{buffer->name}, buffer, false, !check.is_of_packet(), {}},
                    check.steps);
            } else {
                const AnalysedRule::Match test = match_of(nullptr, check.origin, text_);
                result_.parts.push_back({test.keyword, nullptr, false, true, {test}});
            }
        }
        if (rule.scripts) add_scripts(*rule.scripts);
        return std::move(result_);
    }

private:
    void add_scripts(const RuleScripts& scripts) {
        for (const auto& script : scripts.tests) {
            const AnalysedRule::Match test = match_of(nullptr, script.origin, text_);
            result_.parts.push_back({test.keyword, nullptr, false, false, {test}});
        }
    }

    void add_payload(const Steps& steps) { add({"payload", nullptr, true, false, {}}, steps); }

    void add(AnalysedRule::Part part, const Steps& steps) {
        for (const Step& step : steps) {
            const auto* content = std::get_if<Content>(&step);
            // A literal is a view of its content.
            if (lead_ != nullptr && content != nullptr &&
                content->pattern.data() == lead_->text.data())
                result_.lead = {result_.parts.size(), part.matches.size(), *lead_};
            part.matches.push_back(match_of(&step, step.origin, text_));
        }
        result_.parts.push_back(std::move(part));
    }

    RuleParts text_;
    const Literal* lead_;
    AnalysedRule result_;
};

}  // namespace

RuleAnalysis::RuleAnalysis(LoadedRules loaded)
    : written_{as_written(loaded)}, ruleset_{std::move(loaded), {.leads = &leads_}} {
    for (const Rule* rule : written_) {
        const auto lead = leads_.find(rule);
        rules_.push_back(Analyser{*rule, lead != leads_.end() ? &lead->second : nullptr,
                                  ruleset_.context().protocols}
                             .analyse());
    }
    add_advice(rules_);
}

}  // namespace hornbill
