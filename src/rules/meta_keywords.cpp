// Keywords that describe a rule, or say what it does when it matches.
#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

std::uint32_t parse_identifier(std::string_view text) {
    return static_cast<std::uint32_t>(parse_number(parse_quoted(text).text, UINT32_MAX));
}

void parse_message(RuleBuilder& builder, std::string_view text) {
    if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"'))
        throw Error{"the text must be in double quotes"};
    if (!builder.rule.label.message.empty()) throw Error{"the rule has one already"};
    builder.rule.label.message = parse_quoted(text).text;
}

void parse_sid(RuleBuilder& builder, std::string_view text) {
    if (builder.rule.label.sid != 0) throw Error{"the rule has one already"};
    builder.rule.label.sid = parse_identifier(text);
    if (builder.rule.label.sid == 0) throw Error{"it must not be 0"};
}

void parse_rev(RuleBuilder& builder, std::string_view text) {
    if (builder.rule.label.rev != 0) throw Error{"the rule has one already"};
    builder.rule.label.rev = parse_identifier(text);
}

// Of several classes, the most urgent counts.
void parse_classtype(RuleBuilder& builder, std::string_view text) {
    const auto found = builder.context.classifications.find(lowercase(text));
    if (found == builder.context.classifications.end()) {
        builder.context.unknown_classifications.emplace(text);
        return;
    }
    RuleLabel& label = builder.rule.label;
    const Classification& classification = found->second;
    if (!label.category.empty() && classification.priority >= label.priority) return;
    label.category = classification.description;
    if (!builder.traits.explicit_priority) label.priority = classification.priority;
}

void parse_priority(RuleBuilder& builder, std::string_view text) {
    const std::uint32_t priority = parse_identifier(text);
    RuleLabel& label = builder.rule.label;
    label.priority =
        builder.traits.explicit_priority ? std::min(priority, label.priority) : priority;
    builder.traits.explicit_priority = true;
}

void parse_reference(RuleBuilder& builder, std::string_view text) {
    const auto [system, id, has_id] = cut(text, ',');
    if (!has_id) throw Error{"expected SYSTEM,ID"};
    const auto& prefixes = builder.context.reference_prefixes;
    const auto found = prefixes.find(lowercase(trim(system)));
    const auto [scheme, rest, has_colon] = cut(trim(id), ':');
    const bool is_link = rest.starts_with("//") && std::ranges::all_of(scheme, is_letter);
    builder.rule.label.references.push_back(
        {found == prefixes.end() || is_link ? std::string_view{} : found->second, trim(id)});
}

void parse_metadata(RuleBuilder& builder, std::string_view text) {
    for (const std::string_view pair : split(text, ','))
        if (cut(pair, ' ').found)
            builder.rule.label.metadata.push_back(builder.context.tagline(pair));
}

void parse_target(RuleBuilder& builder, std::string_view text) {
    using enum RuleLabel::Target;
    const auto target =
        one_of<RuleLabel::Target>(text, {{"src_ip", source}, {"dest_ip", destination}});
    const RuleLabel::Target earlier = std::exchange(builder.rule.label.target, target);
    if (earlier != none && earlier != target) throw Error{"the rule names the other side already"};
}

void parse_config(RuleBuilder& builder, std::string_view text) {
    Arguments arguments{text};
    if (arguments.value("logging") != "disable" || arguments.value("type") != "tx" ||
        arguments.value("scope") != "tx")
        throw Error{"only 'logging disable, type tx, scope tx' is supported"};
    arguments.finish();
    builder.rule.effects.emplace_back([](Consequences& on) {
        if (on.transaction != nullptr) on.transaction->notes.logging_disabled = true;
    });
}

void parse_bypass(RuleBuilder& builder, std::string_view /*text*/) {
    builder.traits.bypasses = true;
    builder.rule.effects.emplace_back([](Consequences& on) { on.bypass = true; });
    builder.traits.tests_more_than_addresses = true;
}

void no_effect(RuleBuilder& /*builder*/, std::string_view /*text*/) {}

constexpr auto meta_keywords = std::to_array<Keyword>({
    {"msg", Argument::required, parse_message, "The text of the alert"},
    {"sid", Argument::required, parse_sid, "The rule's number"},
    {"rev", Argument::required, parse_rev,
     "Its revision; of two rules with one sid the higher loads"},
    {"gid", Argument::required,
     [](RuleBuilder& builder, std::string_view text) {
         builder.rule.label.gid = parse_identifier(text);
     },
     "Its group, 1 by default"},
    {"classtype", Argument::required, parse_classtype,
     "A class from classification.config, for category and priority"},
    {"priority", Argument::required, parse_priority,
     "The alert's severity, from 1 (highest); overrides the class"},
    {"reference", Argument::required, parse_reference,
     "Where to read more, by a system from reference.config"},
    {"metadata", Argument::required, parse_metadata, "Keys and values to log with the alert"},
    {"target", Argument::required, parse_target, "Which side is attacked: src_ip or dest_ip"},
    {"requires", Argument::required, no_effect,
     "Skip the rule unless a version, feature or keyword is there"},
    {"noalert", Argument::none,
     [](RuleBuilder& builder, std::string_view) { builder.rule.alerts = false; },
     "Apply the rule's effects without an alert"},
    {"alert", Argument::none,
     [](RuleBuilder& builder, std::string_view) { builder.rule.alerts = true; },
     "Have a pass rule alert too"},
    {"config", Argument::required, parse_config,
     "Turn off the logging of the matching transaction"},
    {"bypass", Argument::none, parse_bypass, "Stop inspecting the flow"},
    {"prefilter", Argument::none, no_effect,
     "Accepted; every rule is indexed by its most selective test anyway"},
});

}  // namespace

void add_meta_keywords(Vocabulary& vocabulary) {
    vocabulary.add_copying(meta_keywords, "Description and action");
}

}  // namespace hornbill
