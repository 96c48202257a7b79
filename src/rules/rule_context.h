#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "base/messages.h"
#include "rules/file_reader.h"
#include "rules/glossary.h"
#include "rules/lists/countries.h"
#include "rules/lists/dataset.h"
#include "rules/lists/reputation.h"
#include "rules/public_suffixes.h"
#include "rules/regex.h"
#include "rules/rule.h"
#include "rules/settings.h"
#include "rules/vocabulary.h"

namespace hornbill {

// What rules need to know of the run, and of the settings of its other parts.
struct RuleFacts {
    bool ips = false;
    bool checksums_matter = true;  // with `checksum-checks: no`, every checksum counts as valid
    bool has_file_store = false;
    bool tracks_rates = false;
    std::string magic_database{};
    std::string log_directory{};
};

// What the rules of one ruleset draw on and share. They point into it, so it outlives them.
class RuleContext {
public:
    // It takes over from a `predecessor` what flows refer to, and what traffic has filled.
    RuleContext(RuleSettings configured, const ProtocolList& protocol_list, RuleFacts facts = {},
                const RuleContext* predecessor = nullptr);

    const VariableName* name(VariableName::Kind kind, std::string_view text);
    // A text or an integer that these rules have named, or null. Workers may ask during a reload.
    const VariableName* find_flow_variable(VariableName::Kind kind, std::string_view text) const;
    // A copy that lasts as long as the rules.
    std::string_view lasting(std::string_view text) { return *arguments_.emplace(text).first; }
    // Rules share these, since most have the same few.
    const RuleLabel::Tagline* tagline(std::string_view text);
    std::size_t transaction_bit(std::string_view name);
    // With `own_limit`, the flag O, backtracking is limited by `pcre.match-limit`.
    const Regex* regex(std::string_view pattern, std::string_view flags, bool own_limit);
    // `key` spells the transforms.
    const View* view(const Buffer& buffer, std::vector<Transform> transforms,
                     const std::string& key);

    // A list that a rule names is looked for beside its file, and then in `default-rule-path`.
    std::string path_of_list(std::string_view name, std::string_view rule_directory);
    // All that it has returned.
    const std::set<std::string>& lists() const { return lists_; }
    // A reload adds to them.
    const std::set<VariableName>& names() const { return *names_; }

    // These are opened for the first rule that asks.
    const Countries& countries();
    const PublicSuffixes& public_suffixes();

    std::size_t view_count() const { return views_.size(); }
    std::vector<Regex*> regexes();

    const RuleSettings settings;
    const RuleFacts run;
    const ProtocolList& protocols;
    const Vocabulary vocabulary;
    Variables variables;
    Warnings warnings;  // since the loader last looked
    FileReader files;
    Datasets datasets;
    Reputation reputation;
    Glossary glossary;
    Demand demand;
    Messages* messages = nullptr;  // for scripts, as long as they run
    std::map<std::string, std::shared_ptr<RuleScript>> transform_scripts;  // rules share them

private:
    static constexpr std::uint32_t default_match_limit = 3500;

    std::shared_ptr<std::set<VariableName>> names_ = std::make_shared<std::set<VariableName>>();
    std::map<std::pair<VariableName::Kind, std::string_view>, const VariableName*> flow_variables_;
    std::map<std::string, std::size_t, std::less<>> transaction_bits_;
    std::unordered_map<std::string, RuleLabel::Tagline, TextHash, std::equal_to<>> taglines_;
    std::unordered_set<std::string> arguments_;
    std::unordered_map<std::string, Regex> regexes_;
    std::map<std::pair<const Buffer*, std::string>, View> views_;
    std::set<std::string> lists_;
    std::optional<Countries> countries_;
    PublicSuffixes public_suffixes_;
};

}  // namespace hornbill
