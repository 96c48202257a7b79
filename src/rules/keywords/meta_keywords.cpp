// Keywords that describe a rule, or say what it does when it matches.
#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

std::uint32_t parse_identifier(RuleBuilder& builder, std::string_view text) {
    using enum LeadingZero;
    const std::string bare = parse_quoted(text).text;
    return static_cast<std::uint32_t>(
        parse_signed(builder.number_in(bare, decimal), 0, UINT32_MAX, decimal));
}

void parse_message(RuleBuilder& builder, std::string_view text) {
    if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"'))
        throw Error{"the text must be in double quotes"};
    std::string& message = builder.rule.label.message;
    if (!message.empty()) throw Error{"the rule has one already"};
    message = text.substr(1, text.size() - 2);
    // A backslash escapes whatever follows it.
    for (std::size_t at = 0; (at = message.find('\\', at)) != std::string::npos; ++at)
        message.erase(at, 1);
}

void parse_sid(RuleBuilder& builder, std::string_view text) {
    if (builder.rule.label.sid != 0) throw Error{"the rule has one already"};
    builder.rule.label.sid = parse_identifier(builder, text);
    if (builder.rule.label.sid == 0) throw Error{"it must not be 0"};
}

void parse_rev(RuleBuilder& builder, std::string_view text) {
    if (builder.rule.label.rev != 0) throw Error{"the rule has one already"};
    builder.rule.label.rev = parse_identifier(builder, text);
}

// Of several classes, the most urgent counts.
void parse_classtype(RuleBuilder& builder, std::string_view text) {
    if (std::ranges::any_of(text, is_space)) throw Error{"a class's name has no spaces"};
    Glossary& glossary = builder.context.glossary;
    std::optional<std::uint32_t>& priority = builder.traits.class_priority;
    if (builder.context.settings.strict.classes) {
        if (priority) throw Error{"the rule has one already"};
        if (!glossary.has_class(text)) throw Error{"no classification.config defines '{}'", text};
    }
    const Classification& named = glossary.classification(text);
    if (priority && *priority <= named.priority) return;
    priority = named.priority;
    builder.rule.label.category = named.description;
}

void parse_priority(RuleBuilder& builder, std::string_view text) {
    std::optional<std::uint32_t>& priority = builder.traits.explicit_priority;
    priority = std::min(parse_identifier(builder, text), priority.value_or(UINT32_MAX));
}

void parse_reference(RuleBuilder& builder, std::string_view text) {
    const auto [system, id, has_id] = cut(text, ',');
    if (!has_id) throw Error{"expected SYSTEM,ID"};
    const auto [scheme, rest, has_colon] = cut(trim(id), ':');
    const bool is_link = rest.starts_with("//") && std::ranges::all_of(scheme, is_letter);
    const Glossary& glossary = builder.context.glossary;
    if (builder.context.settings.strict.references && !glossary.has_system(trim(system)))
        throw Error{"no reference.config defines '{}'", trim(system)};
    builder.rule.label.references.push_back(
        {is_link ? "" : glossary.link_prefix(trim(system)), trim(id)});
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
    const bool of_logging = arguments.value("logging") == "disable";
    if (!of_logging && arguments.value("tracking") != "disable")
        throw Error{"expected 'logging disable' or 'tracking disable'"};
    const bool of_transactions =
        one_of<bool>(arguments.required("type"), {{"tx", true}, {"flow", false}});
    const bool of_one = one_of<bool>(arguments.required("scope"),
                                     {{"tx", true}, {"flow", false}, {"packet", false}});
    arguments.finish();
    builder.traits.tests_more_than_addresses = true;
    if (!of_logging || !of_transactions || !of_one) {
        builder.warn("only 'logging disable, type tx, scope tx' has an effect");
        return;
    }
    builder.add_effect([](Consequences& on) {
        if (on.transaction != nullptr) on.transaction->notes.logging_disabled = true;
    });
}

void parse_bypass(RuleBuilder& builder, std::string_view /*text*/) {
    builder.traits.bypasses = true;
    builder.add_effect([](Consequences& on) { on.bypass = true; });
    builder.traits.tests_more_than_addresses = true;
}

// Only a packet that is sent on can show it, so the rule does all that it can without.
bool changes_packets(RuleBuilder& builder) {
    builder.traits.tests_more_than_addresses = true;
    if (!builder.context.run.ips) builder.warn("it has no effect outside IPS mode");
    return builder.context.run.ips;
}

void parse_replace(RuleBuilder& builder, std::string_view text) {
    if (!changes_packets(builder)) return;
    const Content replacement = read_content(text);
    Content& content = builder.modify_last_content();
    if (std::ranges::none_of(builder.rule.payload, [&](const Step& step) {
            return std::get_if<Content>(&step) == &content;
        }))
        throw Error{"only a content of the raw payload can be replaced"};
    if (content.negated || replacement.negated) throw Error{"it cannot go with a negation"};
    if (content.replacement != 0) throw Error{"the content has one already"};
    if (replacement.pattern.size() != content.pattern.size())
        throw Error{"it must have as many bytes as its content, {}", content.pattern.size()};
    std::vector<std::string>& all = builder.rule.replacements;
    if (all.size() == most_replacements) throw Error{"a rule can have at most {}", all.size()};
    all.push_back(replacement.pattern);
    content.replacement = static_cast<std::uint8_t>(all.size());
    builder.traits.needs_packet = true;
}

void parse_mark(RuleBuilder& builder, std::string_view text) {
    if (!changes_packets(builder)) return;
    const Halves halves = cut(text, '/');
    if (!halves.found) throw Error{"expected MARK/MASK"};
    const Mark mark{static_cast<std::uint32_t>(parse_number(halves.before, UINT32_MAX)),
                    static_cast<std::uint32_t>(parse_number(halves.after, UINT32_MAX))};
    builder.add_effect([mark](Consequences& on) { on.mark.add(mark); });
}

void no_effect(RuleBuilder& /*builder*/, std::string_view /*text*/) {}

constexpr auto meta_keywords = std::to_array<Keyword>({
    {"msg", Argument::required, parse_message, "The text of the alert"},
    {"sid", Argument::required, parse_sid, "The rule's number"},
    {"rev", Argument::required, parse_rev,
     "Its revision; of two rules with one sid the higher loads"},
    {"gid", Argument::required,
     [](RuleBuilder& builder, std::string_view text) {
         builder.rule.label.gid = parse_identifier(builder, text);
     },
     "Its group, 1 by default"},
    {"classtype", Argument::required, parse_classtype,
     "A standard class or one from classification.config, for category and priority"},
    {"priority", Argument::required, parse_priority,
     "The alert's severity, from 1 (highest); overrides the class"},
    {"reference", Argument::required, parse_reference,
     "Where to read more, by a standard system or one from reference.config"},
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
    {"replace", Argument::required, parse_replace,
     "Inline, send these bytes on in place of the raw content before it"},
    {"nfq_set_mark", Argument::required, parse_mark,
     "On NFQUEUE, set bits of the packet's mark: MARK/MASK"},
    {"prefilter", Argument::none, no_effect,
     "Accepted; every rule is indexed by its most selective test anyway"},
});

}  // namespace

void add_meta_keywords(Vocabulary& vocabulary) {
    vocabulary.add_copying(meta_keywords, "Description and action");
}

}  // namespace hornbill
