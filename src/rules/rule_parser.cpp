#include "rules/rule_parser.h"

#include <algorithm>
#include <array>

#include "base/nearest_word.h"
#include "rules/arguments.h"
#include "rules/requirements.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

// Returns what `read` does. An Error from it is about `part` of the rule's `text`.
template <typename Read>
auto reading(std::string_view text, std::string_view part, Read read) try {
    return read();
} catch (const Error& error) {
    throw LocatedError{error, text, part};
}

// Spaces inside brackets, or after `!`, do not end a word.
HeaderWords split_header(std::string_view text) {
    std::vector<std::string_view> words;
    for (text = trim(text); !text.empty();) {
        std::size_t size = 0;
        for (int depth = 0; size < text.size(); ++size) {
            if (is_space(text[size]) && depth <= 0 && trim(text.substr(0, size)) != "!") break;
            depth += (text[size] == '[' ? 1 : 0) - (text[size] == ']' ? 1 : 0);
        }
        words.push_back(text.substr(0, size));
        text = trim(text.substr(size));
    }
    if (words.size() != 7)
        throw Error{
            "a rule starts with ACTION PROTOCOL ADDRESS PORT -> ADDRESS PORT, but this has {} "
            "words there",
            words.size()};
    return {words[0], words[1], words[2], words[3], words[4], words[5], words[6]};
}

std::vector<RuleOption> split_options(std::string_view rule, std::string_view text) {
    std::vector<RuleOption> options;
    for (text = trim(text); !text.empty();) {
        std::size_t end = text.find(';');
        while (end != std::string_view::npos && end > 0 && text[end - 1] == '\\')
            end = text.find(';', end + 1);
        if (end == std::string_view::npos)
            throw LocatedError{Error{"a semicolon is missing after '{}'", text}, rule,
                               after(text, text.size())};
        const auto [name, argument, has_colon] = cut(text.substr(0, end), ':');
        options.push_back({trim(text.substr(0, end)), trim(name), trim(argument), has_colon});
        text = trim(text.substr(end + 1));
    }
    return options;
}

void allow_ip_protocols(RuleHeader& header, std::initializer_list<std::uint8_t> protocols) {
    for (const std::uint8_t protocol : protocols) header.ip_protocols.insert(protocol);
}

bool parse_network_protocol(const std::string& name, RuleBuilder& builder) {
    using namespace ip_protocol;
    RuleHeader& header = builder.rule.header;
    if (name == "tcp" || name == "tcp-pkt" || name == "tcp-stream") {
        allow_ip_protocols(header, {tcp});
        builder.traits.needs_packet = name == "tcp-pkt";
        builder.traits.needs_stream = name == "tcp-stream";
    } else if (name == "udp" || name == "sctp") {
        allow_ip_protocols(header, {name == "udp" ? udp : sctp});
    } else if (name == "icmp" || name == "icmpv4" || name == "icmpv6") {
        allow_ip_protocols(header,
                           {name == "icmpv6" ? icmpv6 : icmp, name == "icmpv4" ? icmp : icmpv6});
    } else if (name == "ip" || name == "pkthdr" || name == "ipv4" || name == "ip4" ||
               name == "ipv6" || name == "ip6") {
        for (std::size_t protocol = 0; protocol <= UINT8_MAX; ++protocol)
            header.ip_protocols.insert(protocol);
        if (is_digit(name.back())) header.ip_version = static_cast<std::uint8_t>(name.back() - '0');
    } else {
        return false;
    }
    return true;
}

// A hook names the stage of a transaction at which the rule is tried.
void parse_transaction_hook(std::string_view hook, const ProtocolList::Entry& entry,
                            RuleBuilder& builder) {
    for (const Direction direction : both_directions) {
        const auto stages = entry.protocol->stages[direction];
        const std::string_view side = direction == Direction::to_server ? "request" : "response";
        auto stage = std::ranges::find(stages, hook);
        if (hook == fmt::format("{}_started", side)) stage = stages.begin();
        if (hook == fmt::format("{}_complete", side)) stage = std::prev(stages.end());
        if (stage == stages.end()) continue;
        Readiness ready{never, never};
        ready[direction] = static_cast<Progress>(stage - stages.begin());
        builder.rule.hook = ready[direction];
        builder.add_test(
            {{entry.id, ready, nullptr, [](const Transaction&, Direction) { return true; }}});
        builder.context.demand.keywords.insert(fmt::format("{}.hooks", entry.protocol->name));
        return;
    }
    throw Error{"{} has no hook '{}'", entry.protocol->name, hook};
}

void parse_protocol(std::string_view word, RuleBuilder& builder) {
    const auto [written, hook, has_hook] = cut(word, ':');
    const std::string name = lowercase(written);
    if (parse_network_protocol(name, builder)) {
        if (!has_hook) return;
        const bool first_only = one_of<bool>(hook, {{"flow_start", true}, {"all", false}});
        builder.add_test([first_only](const PacketContext& context) {
            return !first_only || context.first_in_direction;
        });
        return;
    }
    const ProtocolList::Entry* entry = builder.context.protocols.find(name);
    if (entry == nullptr) {
        std::vector<std::string_view> known{"tcp", "udp", "icmp", "ip"};
        for (const ProtocolList::Entry& each : builder.context.protocols)
            known.push_back(each.protocol->name);
        throw Error{"the protocol '{}' is unknown or not supported yet{}", written,
                    suggestion_for(written, known)};
    }
    if (!entry->enabled())
        throw Error{"the protocol '{}' is disabled under app-layer.protocols", written};
    builder.restrict_protocols(builder.context.protocols.matched_by(name));
    if (entry->over_tcp) allow_ip_protocols(builder.rule.header, {ip_protocol::tcp});
    if (entry->over_udp) allow_ip_protocols(builder.rule.header, {ip_protocol::udp});
    if (has_hook) parse_transaction_hook(hook, *entry, builder);
}

void parse_action(std::string_view written, Rule& rule) {
    using enum Action;
    const auto [word, scope, has_scope] = cut(written, ':');
    rule.action = one_of<Action>(word, {{"alert", alert},
                                        {"pass", pass},
                                        {"drop", drop},
                                        {"reject", reject},
                                        {"rejectsrc", reject},
                                        {"rejectdst", reject},
                                        {"rejectboth", reject},
                                        {"config", config}});
    if (equals_nocase(word, "rejectdst")) rule.rejects = Rejected::destination;
    if (equals_nocase(word, "rejectboth")) rule.rejects = Rejected::both;
    rule.alerts = rule.action != pass && rule.action != config;
    if (!has_scope) return;
    if (rule.action == alert) throw Error{"alert takes no scope"};
    rule.acts_on_flow = one_of<bool>(scope, {{"packet", false}, {"flow", true}});
}

void parse_header(std::string_view text, const HeaderWords& words, RuleBuilder& builder) {
    reading(text, words.action, [&] { parse_action(words.action, builder.rule); });
    reading(text, words.protocol, [&] { parse_protocol(words.protocol, builder); });
    builder.traits.both_directions = reading(text, words.arrow, [&] {
        return one_of<bool>(words.arrow, {{"->", false}, {"<>", false}, {"=>", true}});
    });

    Variables& variables = builder.context.variables;
    const auto unless_any = [](const auto& set) { return set->is_everything() ? nullptr : set; };
    const auto addresses = [&](std::string_view word) {
        return reading(text, word, [&] { return unless_any(variables.addresses(word)); });
    };
    const auto ports = [&](std::string_view word) {
        return reading(text, word, [&] { return unless_any(variables.ports(word)); });
    };
    RuleHeader& header = builder.rule.header;
    header.source = addresses(words.source);
    header.destination = addresses(words.destination);
    header.source_ports = ports(words.source_ports);
    header.destination_ports = ports(words.destination_ports);
    builder.traits.negates_addresses =
        variables.negates_addresses(words.source) || variables.negates_addresses(words.destination);
}

struct SwallowedKeyword {
    std::string_view name;
    bool has_colon;  // without one, it could as well be a value
};

// A keyword that stands inside another's option, outside quotes and not as an item of a list.
std::optional<SwallowedKeyword> swallowed_keyword(const RuleOption& option,
                                                  const Vocabulary& vocabulary) {
    const std::string_view text = option.text;
    bool quoted = false;
    char before = ':';  // the last that was no space
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (!quoted && is_letter(text[at]) && before != ':' && before != ',' &&
            (is_space(text[at - 1]) || text[at - 1] == '"')) {
            const std::string_view word = text.substr(at, text.find_first_of(": \t", at) - at);
            const bool has_colon = trim(after(text, at + word.size())).starts_with(':');
            const Vocabulary::Entry* keyword = vocabulary.find(word);
            if (keyword != nullptr && (has_colon || keyword->argument != Argument::required))
                return SwallowedKeyword{word, has_colon};
        }
        if (!is_space(text[at])) before = text[at];
        if (text[at] == '"') quoted = !quoted;
        if (text[at] == '\\') ++at;
    }
    return std::nullopt;
}

void apply_option(std::string_view text, const RuleOption& option, RuleBuilder& builder) {
    const Vocabulary::Entry& keyword =
        *reading(text, option.name, [&] { return &builder.context.vocabulary.at(option.name); });
    try {
        if (keyword.argument == Argument::none && !option.argument.empty())
            throw Error{"it takes no value"};
        if (keyword.argument == Argument::required && option.argument.empty())
            throw Error{"it needs a value"};
        keyword.parse(builder, keyword.needs_lasting_argument
                                   ? builder.context.lasting(option.argument)
                                   : option.argument);
    } catch (const Error& error) {
        throw LocatedError{Error{"{}: {}", option.name, error.what()}, text, option.text};
    }
}

void parse_option(std::string_view text, const RuleOption& option, RuleBuilder& builder) {
    const RuleContext& context = builder.context;
    const std::size_t warnings = context.warnings.size();
    builder.keyword = option.name;
    ++builder.option;
    try {
        apply_option(text, option, builder);
    } catch (const Error& error) {
        const auto next = swallowed_keyword(option, context.vocabulary);
        if (!next) throw;
        const std::string cause = fmt::format("a semicolon is missing before '{}'", next->name);
        throw LocatedError{
            next->has_colon ? Error{"{}", cause} : Error{"{}, or else {}", cause, error.what()},
            text, next->name};
    }
    if (context.warnings.size() > warnings || !cut(option.argument, ':').found) return;
    if (const auto next = swallowed_keyword(option, context.vocabulary); next && next->has_colon)
        builder.warn(
            fmt::format("a semicolon is missing before '{}', which has no effect", next->name));
}

// Whether the two ends are the same sets, however they are spelt.
bool is_symmetric(const RuleHeader& header) {
    const auto same = [](const auto& a, const auto& b) {
        return a == b || (a && b && *a == b->whole());
    };
    const auto ports = [](const auto& set) {
        const NumberSet all{0, UINT16_MAX};
        return set ? set->whole() & all : all;
    };
    return same(header.source, header.destination) &&
           ports(header.source_ports) == ports(header.destination_ports);
}

struct OneWay {
    std::unique_ptr<Rule> rule;
    bool has_other_way = false;
};

OneWay parse_one_way(std::string_view written, bool reversed, RuleContext& context,
                     std::string_view directory) {
    constexpr std::size_t longest_rule = std::size_t{4} << 20U, most_keywords = 1024;
    if (written.size() > longest_rule)
        throw Error{"the rule is longer than the limit of {} MiB", longest_rule >> 20U};
    auto rule = std::make_unique<Rule>();
    const std::string_view text = rule->label.text = trim(written);
    rule->label.text_hash = TextHash{}(text);
    RuleParts parts = split_rule(text);
    if (parts.options.size() > most_keywords)
        throw Error{"the rule has more than {} keywords", most_keywords};
    HeaderWords& words = parts.header;
    if (reversed) {
        std::swap(words.source, words.destination);
        std::swap(words.source_ports, words.destination_ports);
    }
    for (const RuleOption& option : parts.options)
        if (option.name == "requires" && !reading(text, option.text, [&] {
                return requirements_are_met(option.argument, context);
            }))
            throw RuleSkipped{fmt::format("it requires {}", option.argument)};

    RuleBuilder builder{*rule, context, directory};
    if (!text.ends_with(')')) builder.warn("the rule does not end with ), so it may be cut short");
    parse_header(text, words, builder);
    for (const RuleOption& option : parts.options) parse_option(text, option, builder);
    try {
        builder.finish();
    } catch (const Error& error) {
        throw locate_in_rule(error, text);
    }
    const bool has_other_way = words.arrow == "<>" && !is_symmetric(rule->header);
    return {std::move(rule), has_other_way};
}

}  // namespace

std::string RuleParts::text_of(OptionSet origin) const {
    std::vector<std::string_view> texts;
    for (std::size_t place = 0; place <= options.size(); ++place)
        if (origin.has(place))
            texts.push_back(place == 0 ? header.protocol : options[place - 1].text);
    return fmt::format("{}", fmt::join(texts, "; "));
}

RuleParts split_rule(std::string_view text) {
    const Halves halves = cut(trim(text), '(');
    const HeaderWords header =
        reading(text, trim(halves.before), [&] { return split_header(halves.before); });
    std::string_view options = halves.after;
    options = first(options, options.find_last_not_of(") \t") + 1);
    options = after(options, options.find_first_not_of("( \t"));
    if (!halves.found || !(halves.after.ends_with(')') || options.ends_with(';')))
        throw LocatedError{Error{"the options must stand between ( and )"}, text,
                           after(text, text.size())};
    return {header, split_options(text, options)};
}

LocatedError locate_in_rule(const Error& error, std::string_view text) {
    const RuleParts parts = split_rule(text);
    for (const std::string_view word : split(error.what(), ' ')) {
        if (word == parts.header.arrow) return {error, text, parts.header.arrow};
        const auto named = std::ranges::find(parts.options, word, &RuleOption::name);
        if (named != parts.options.end()) return {error, text, named->text};
    }
    return {error, text, last(text, 1)};
}

std::vector<std::unique_ptr<Rule>> parse_rule(std::string_view text, RuleContext& context,
                                              std::string_view directory) {
    std::vector<std::unique_ptr<Rule>> rules;
    OneWay forward = parse_one_way(text, false, context, directory);
    rules.push_back(std::move(forward.rule));
    if (forward.has_other_way) rules.push_back(parse_one_way(text, true, context, directory).rule);
    return rules;
}

}  // namespace hornbill
