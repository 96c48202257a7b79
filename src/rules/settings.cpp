#include "rules/settings.h"

#include "base/text.h"

namespace hornbill {
namespace {

using Set = RuleSettings::Set;

Variables read_variables(const Setting& vars) { return Variables{vars}; }

std::vector<Action> read_action_order(const Setting& list) {
    using enum Action;
    if (list.has_value()) list.refuse("it must be a list");
    std::vector<Action> actions;
    for (const Setting& item : list.children())
        actions.push_back(item.choice(
            alert, {{"pass", pass}, {"drop", drop}, {"reject", reject}, {"alert", alert}}));
    return actions;
}

RuleSettings::Strictness read_strictness(const Setting& list) {
    RuleSettings::Strictness strict;
    const std::string words{list.text()};
    for (const std::string_view word : split(words, ',')) {
        if (word == "all") {
            strict = {true, true, true};
        } else if (word == "classtype") {
            strict.classes = true;
        } else if (word == "reference") {
            strict.references = true;
        } else if (word == "app-layer-event") {
            strict.events = true;
        } else {
            list.refuse("expected all, or some of classtype, reference and app-layer-event");
        }
    }
    return strict;
}

constexpr std::string_view sets_grow = "Sets grow by themselves, up to their memcap";

constexpr auto set_table = table_of<Set>({
    {"type", as::choice<&Set::type, DatasetSpec::types>, "", "What the set holds"},
    {"load", as::text<&Set::load>, "", "The file that fills it"},
    {"save", as::text<&Set::save>, "", "The file that it is written to at the end"},
    {"state", as::text<&Set::state>, "", "One file for both, which may be missing at first"},
    {"memcap", as::size<&Set::memcap>, "", "The memory for it"},
    {"hashsize", as::no_effect, "", sets_grow},
});

constexpr auto rule_table = table_of<RuleSettings>({
    {"vars", as::parsed<&RuleSettings::variables, read_variables>("address-groups, port-groups"),
     "", "Named lists of addresses and ports"},
    {"default-rule-path", as::text<&RuleSettings::rule_directory>, "",
     "Where rule files and their lists are"},
    {"rule-files", as::texts<&RuleSettings::rule_files>, "", "The files to load; * is a wildcard"},
    {"ioc-files", as::texts<&RuleSettings::indicator_files>, "",
     "Files of indicators, besides those of --ioc"},
    {"classification-file", as::text<&RuleSettings::classification_file>, "",
     "Classes for classtype, before those beside the rules and the standard ones"},
    {"reference-config-file", as::text<&RuleSettings::reference_file>, "",
     "Systems for reference, before those beside the rules and the standard ones"},
    {"threshold-file", as::text<&RuleSettings::threshold_file>, "",
     "Thresholds and suppressions; otherwise /etc/suricata/threshold.config, if it exists"},
    {"engine.init-failure-fatal", as::flag<&RuleSettings::faults_are_fatal>, "no",
     "Whether a faulty rule or list stops the start or a reload"},
    {"strict-rule-keywords",
     as::parsed<&RuleSettings::strict, read_strictness>(
         "all, classtype, reference, app-layer-event"),
     "", "The keywords that refuse a rule for an unknown name, with commas between"},
    {"action-order", as::parsed<&RuleSettings::action_order, read_action_order>("a list"), "",
     "Which rules are tried first; otherwise pass, drop, reject, alert"},
    {"pcre.match-limit", as::count<&RuleSettings::match_limit>, "3500",
     "How far a pcre with the flag O may backtrack"},
    {"pcre.match-limit-recursion", as::no_effect, "", "Compiled expressions do not recurse"},
    {"legacy.uricontent", as::no_effect, "", "The keyword is always known"},

    {"security.lua.allow-rules", as::flag<&RuleSettings::allows_scripts>, "yes",
     "Whether rules may have lua and luaxform"},
    {"security.lua.max-bytes", as::size<&RuleSettings::script_bytes>, "500000",
     "The memory for one call of a rule's script; 0 is no limit"},
    {"security.lua.max-instructions", as::count<&RuleSettings::script_instructions>, "500000",
     "The instructions for one call; 0 is no limit"},
    {"security.lua.allow-restricted-functions", as::flag<&RuleSettings::scripts_are_unrestricted>,
     "no", "Whether those scripts may use files, programs and the rest of Lua"},

    {"default-data-dir", as::text<&RuleSettings::data_directory>, "/var/lib/suricata/data",
     "Where datasets are saved"},
    {"datasets.defaults.memcap", as::size<&RuleSettings::set_memcap>, "",
     "The memory for a set that names no memcap"},
    {"datasets.defaults.hashsize", as::no_effect, "", sets_grow},
    {"datasets.limits", as::no_effect, "", sets_grow},
    {"datasets.rules.allow-write", as::flag<&RuleSettings::rules_may_write>, "yes",
     "Whether rules may save sets"},
    {"datasets.rules.allow-absolute-filenames", as::flag<&RuleSettings::rules_may_write_anywhere>,
     "no", "Whether they may do so outside default-data-dir"},
    {"datasets.*", as::section<set_table>, "", "A set, by its name"},
    {"reputation-categories-file", as::text<&RuleSettings::reputation_categories>, "",
     "The categories for iprep"},
    {"default-reputation-path", as::text<&RuleSettings::reputation_directory>, "",
     "Where reputation-files are"},
    {"reputation-files", as::texts<&RuleSettings::reputation_files>, "", "The scores for iprep"},
    {"geoip-database", as::text<&RuleSettings::countries_file>, "", "A MaxMind file for geoip"},
    {"public-suffix-file", as::text<&RuleSettings::public_suffix_file>, "",
     "For domain and tld, in place of the system's Public Suffix List"},
});

}  // namespace

constinit const SettingRows rule_rows = rule_table;

RuleSettings::RuleSettings(const Setting& config) {
    rule_table.fill(*this, config);
    for (const Setting& set : config["datasets"].children())
        if (set["type"].has_value()) sets.emplace(set.name(), set_table.read(set));
}

}  // namespace hornbill
