// What makes a rule slow, or easy to evade.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "engine/analysis/rule_analysis.h"
#include "search/anchor_table.h"

namespace hornbill {
namespace {

using RulePart = AnalysedRule::Part;
using RuleMatch = AnalysedRule::Match;

// Any piece of these is in much of the traffic of any network.
constexpr auto commonplaces = std::to_array<std::string_view>({
    "get / http/1.1\r\nhost: www.",
    "post / http/1.0\r\n",
    "http/1.1 200 ok\r\nserver: ",
    "\r\nuser-agent: mozilla/5.0 (windows nt 10.0; win64; x64)",
    "\r\naccept: */*\r\naccept-encoding: gzip, deflate\r\naccept-language: ",
    "\r\nconnection: keep-alive\r\n\r\n",
    "\r\ncontent-type: text/html; charset=utf-8\r\ncontent-length: ",
    "\r\nreferer: https://www.",
    "http://www.",
    "<html><head><script",
    "/index.html",
    ".php?",
    ".com",
});

struct RawHabit {
    std::string_view opening, buffer;
};

// How a raw content starts that is really about a part of HTTP.
constexpr auto raw_habits = std::to_array<RawHabit>({
    {"GET /", "http.method and http.uri"},
    {"POST /", "http.method and http.uri"},
    {"HTTP/1.", "http.protocol or http.stat_code"},
    {"Host:", "http.host"},
    {"User-Agent:", "http.user_agent"},
    {"Cookie:", "http.cookie"},
    {"Referer:", "http.referer"},
    {"Content-Type:", "http.content_type"},
});

template <typename Kind>
bool is_step(const RuleMatch& match) {
    return std::get_if<Kind>(match.step) != nullptr;
}

bool is_literal(const RuleMatch& match) {
    return match.content() != nullptr && !match.content()->negated;
}

bool has_match(const AnalysedRule& rule, bool (*test)(const RuleMatch&)) {
    return std::ranges::any_of(
        rule.parts, [&](const RulePart& part) { return std::ranges::any_of(part.matches, test); });
}

void advise_without_lead(AnalysedRule& rule) {
    const auto searches = [](const RuleMatch& match) {
        return match.step != nullptr && !is_step<DatasetLookup>(match);
    };
    if (rule.rule->tests_by_script() && !has_match(rule, searches)) {
        rule.warnings.emplace_back(
            "It has no literal, so its script is called for all the traffic that the rest admits, "
            "and workers wait for each other at every call. Add a content that every match has.");
    } else if (rule.rule->type == RuleType::frame) {
        rule.notes.emplace_back("It is tried on every frame of its kind.");
    } else if (!has_match(rule, searches)) {
        rule.notes.emplace_back("It searches no bytes, and so needs no literal.");
    } else if (has_match(rule, is_literal)) {
        rule.warnings.emplace_back(
            "No literal leads it: its contents are too short, or in buffers that are not scanned. "
            "It is tried on all the traffic that its header admits.");
    } else {
        rule.warnings.emplace_back(
            "It has no literal, so it is tried on all the traffic that its header admits. Add a "
            "content that every match has.");
    }
}

bool is_commonplace(Bytes literal) {
    const std::string text = lowercase(literal);
    return text.find_first_not_of('\0') == std::string::npos ||
           std::ranges::any_of(commonplaces, [&](std::string_view each) {
               return each.find(text) != std::string_view::npos;
           });
}

// `sharers` is how many rules it leads.
void advise_on_lead(AnalysedRule& rule, std::size_t sharers) {
    constexpr std::size_t many_rules = 20;
    constexpr std::uint8_t rank_of_monotony = 4;
    const RulePart& part = rule.lead_part();
    const Literal& literal = rule.lead->literal;
    const auto warn = [&](std::string_view fault) {
        rule.warnings.push_back(
            fmt::format(R"(Its literal "{}" {}. Add a longer or rarer content.)",
                        rule.lead_match().pattern, fault));
    };
    if (is_commonplace(literal.text)) {
        warn("is common in ordinary traffic");
    } else if (part.is_of_protocol && part.buffer->row().prefilter_rank >= rank_of_monotony) {
        warn(fmt::format("is common, since {} hardly varies", part.name));
    } else if (literal.is_short() && !AnchorTable::suits(literal)) {
        warn("is so short that it turns up by chance");
    } else if (sharers >= many_rules) {
        warn(fmt::format("leads {} rules, which are all tried when it is found", sharers));
    }
    const auto is_marked = [](const RuleMatch& match) {
        return match.content() != nullptr && match.content()->fast_pattern;
    };
    if (!is_marked(rule.lead_match()) && has_match(rule, is_marked))
        rule.notes.emplace_back("Its fast_pattern is passed over, as too short or negated.");
}

// A literal in another buffer keeps the expression from most traffic too.
void advise_on_pcre(AnalysedRule& rule, const RulePart& part) {
    const auto pcre = std::ranges::find_if(part.matches, is_step<Pcre>);
    if (pcre == part.matches.end() || std::any_of(part.matches.begin(), pcre, is_literal) ||
        (rule.lead && &rule.lead_part() != &part))
        return;
    rule.warnings.push_back(fmt::format(
        "Its pcre has no content before it, so it searches the whole buffer ({}). Put one first.",
        part.name));
}

std::string buffers_instead(const AnalysedRule& rule, const RulePart& payload) {
    const bool may_be_http = rule.protocol != nullptr
                                 ? rule.protocol->name == "http"
                                 : rule.rule->header.ip_protocols.contains(ip_protocol::tcp);
    for (const RuleMatch& match : payload.matches)
        for (const auto& [opening, buffer] : raw_habits)
            if (may_be_http && is_literal(match) &&
                starts_with_nocase(trim(match.content()->pattern), opening))
                return std::string{buffer};
    if (rule.protocol == nullptr || rule.protocol->buffers.empty()) return "";
    return fmt::format("a sticky buffer of {}, such as {}", rule.protocol->name,
                       rule.protocol->buffers.front().name);
}

void advise_on_payload(AnalysedRule& rule, const RulePart& payload) {
    if (const std::string buffers = buffers_instead(rule, payload); !buffers.empty())
        rule.warnings.push_back(fmt::format(
            "It reads the raw payload, where encodings can hide a match. Use {}.", buffers));
}

}  // namespace

void add_advice(std::vector<AnalysedRule>& rules) {
    const auto key_of = [](const AnalysedRule& rule) {
        return std::pair{rule.lead_part().buffer, rule.lead->literal};
    };
    std::map<std::pair<const Buffer*, Literal>, std::size_t> sharers;
    for (const AnalysedRule& rule : rules)
        if (rule.lead) ++sharers[key_of(rule)];
    for (AnalysedRule& rule : rules) {
        if (rule.lead) {
            advise_on_lead(rule, sharers[key_of(rule)]);
        } else {
            advise_without_lead(rule);
        }
        for (const RulePart& part : rule.parts) {
            advise_on_pcre(rule, part);
            if (part.is_payload) advise_on_payload(rule, part);
        }
    }
}

}  // namespace hornbill
