// The keyword `pcre`: "/PATTERN/FLAGS, CAPTURES".
#include <algorithm>

#include "rules/arguments.h"
#include "rules/rule_builder.h"

namespace hornbill {
namespace {

std::optional<VariableName::Kind> capture_kind(std::string_view word) {
    using enum VariableName::Kind;
    return find_choice<VariableName::Kind>(
        word, {{"flow", flow_text}, {"pkt", packet_text}, {"alert", alert_text}});
}

struct PcreParts {
    std::string_view before, pattern, flags, captures;
};

// The pattern ends at the last slash, unless that is in the name of a capture, as in `flow:a/b`.
PcreParts split_pcre(std::string_view text) {
    const auto [before, rest, opened] = cut(text, '/');
    std::optional<PcreParts> parts;
    for (std::size_t at = 0; at < rest.size(); ++at) {
        if (rest[at] == '\\') {
            ++at;
        } else if (rest[at] == '/') {
            const std::string_view tail = after(rest, at + 1);
            const std::string_view flags = first(tail, tail.find_first_of(", \t\""));
            const std::string_view captures =
                after(tail, tail.find_first_not_of(", \t", flags.size()));
            parts = {before, first(rest, at), flags, captures};
            if (const Halves name = cut(captures, ':'); name.found && capture_kind(name.before))
                break;
        }
    }
    if (!parts) throw Error{"expected \"/PATTERN/FLAGS\""};
    return *parts;
}

// Captures are named in the pattern, `(?P<flow_name>...)`, or in order after it, `/.../,
// flow:name`.
void add_captures(RuleBuilder& builder, Pcre& pcre, std::string_view listed) {
    if (listed.starts_with('"')) builder.ignore(std::exchange(listed, {}));
    if (pcre.regex->group_count() == 0 && capture_kind(cut(listed, ':').before)) {
        builder.warn("nothing is captured, since the pattern has no group");
        return;
    }
    for (const std::string_view part : split(listed, ',')) {
        for (const std::string_view item : split(part, ' ')) {
            if (item.empty()) continue;
            const auto [word, name, has_name] = cut(item, ':');
            const auto kind = capture_kind(word);
            if (!kind) throw Error{"'{}' is not flow:NAME, pkt:NAME or alert:NAME", item};
            const auto group = static_cast<std::uint32_t>(pcre.captures.size() + 1);
            if (group > pcre.regex->group_count())
                throw Error{"the pattern has no group for '{}'", item};
            pcre.captures.push_back({group, builder.context.name(*kind, name)});
        }
    }
    for (const auto& [label, group] : pcre.regex->named_groups()) {
        const auto [word, name, has_name] = cut(label, '_');
        if (const auto kind = capture_kind(word); kind && has_name)
            pcre.captures.push_back({group, builder.context.name(*kind, name)});
    }
    if (!pcre.captures.empty()) builder.rule.uses.flow_texts.writes = true;
}

// Some buffers are always in lower case.
void check_capitals(const Regex& regex, const PcreParts& parts, const StickyBuffer& row) {
    const bool may_ignore_case = parts.flags.find('i') != std::string_view::npos ||
                                 parts.pattern.find("(?i") != std::string_view::npos ||
                                 parts.pattern.find('[') != std::string_view::npos;
    if (may_ignore_case || row.check_content == nullptr) return;
    for (const char byte : regex.required_bytes())
        if (is_upper(byte)) row.check_content({&byte, 1}, false);
}

void parse_pcre(RuleBuilder& builder, std::string_view text) {
    const auto [inside, negated] = quoted_pattern(text, Quotes::optional);
    const PcreParts parts = split_pcre(inside);
    if (parts.before != "m") builder.ignore(parts.before);  // Perl's match operator
    Pcre pcre{.regex = nullptr, .captures = {}, .negated = negated};
    const Buffer* buffer = nullptr;
    std::string flags;
    for (const char letter : parts.flags) {
        if (const Buffer* named = builder.context.vocabulary.buffer_of_pcre_flag(letter)) {
            if (std::exchange(buffer, named) != nullptr) throw Error{"the flags name two buffers"};
        } else if (letter == 'R') {
            pcre.relative = true;
        } else if (letter != 'B' && letter != 'O') {
            flags += letter;
        }
    }
    pcre.regex = builder.context.regex(parts.pattern, flags,
                                       parts.flags.find('O') != std::string_view::npos);
    add_captures(builder, pcre, parts.captures);
    if (buffer != nullptr) {
        if (!negated) check_capitals(*pcre.regex, parts, buffer->row());
        builder.add_step_to(*buffer, std::move(pcre));
    } else {
        builder.add_step(std::move(pcre));
    }
}

constexpr auto pcre_keywords = std::to_array<Keyword>({
    {"pcre", Argument::required, parse_pcre,
     "A regular expression to find; the flag R makes it relative"},
});

}  // namespace

void add_pcre_keyword(Vocabulary& vocabulary) { vocabulary.add_copying(pcre_keywords, "Payload"); }

}  // namespace hornbill
