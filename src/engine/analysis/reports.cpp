#include "engine/analysis/reports.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "codec/json.h"

namespace hornbill {
namespace {

struct AnalysisSettings {
    bool literals, rules;
};

constexpr auto analysis_table = table_of<AnalysisSettings>({
    {"engine-analysis.rules-fast-pattern", as::flag<&AnalysisSettings::literals>, "yes",
     "Whether --engine-analysis writes rules_fast_pattern.txt"},
    {"engine-analysis.rules", as::flag<&AnalysisSettings::rules>, "yes",
     "Whether it writes rules_analysis.txt and rules.json"},
});

struct TypeWords {
    std::string_view name, tried_on;
};

// By `RuleType`, with the names that Suricata's user guide gives them.
constexpr auto type_words = std::to_array<TypeWords>({
    {"ip_only", "the first packet in each direction"},
    {"pd_only", "the packet that decides the flow's protocol"},
    {"like_ip_only", "every packet of the flow"},
    {"pkt", "single packets"},
    {"stream", "the reassembled stream"},
    {"pkt_stream", "single packets and the reassembled stream"},
    {"app_layer", "frames"},
    {"app_tx", "transactions"},
});

const TypeWords& words_for(const Rule& rule) {
    return type_words.at(static_cast<std::size_t>(rule.type));
}

std::string heading_of(const AnalysedRule& analysed) {
    const RuleLabel& label = analysed.rule->label;
    return fmt::format("== Sid: {} ==\n{}\n", label.sid, printable(label.text));
}

std::string literal_report(const AnalysedRule& rule) {
    const std::string start = heading_of(rule) + "    Fast Pattern analysis:\n";
    if (!rule.lead) return start + "        No content leads this rule\n\n";
    const Content& content = *rule.lead_match().content();
    std::vector<std::string_view> flags;
    for (const auto& [is_set, name] : {std::pair{content.offset.has_value(), "Offset"},
                                       {content.depth.has_value(), "Depth"},
                                       {content.within.has_value(), "Within"},
                                       {content.distance.has_value(), "Distance"},
                                       {content.ends_with, "Endswith"},
                                       {content.nocase, "Nocase"}})
        if (is_set) flags.emplace_back(name);
    if (flags.empty()) flags.emplace_back("None");
    return fmt::format(
        "{}        Fast pattern matcher: {}\n        Flags: {}\n        Fast pattern set: {}\n"
        "        Final content: {}\n\n",
        start, rule.lead_part().name, fmt::join(flags, " "), content.fast_pattern ? "yes" : "no",
        printable(rule.lead_match().pattern));
}

std::string rule_report(const AnalysedRule& rule) {
    std::string text = heading_of(rule);
    const auto add = [&](std::string_view start, std::string_view rest) {
        text += fmt::format("    {}{}\n", start, printable(rest));
    };
    const TypeWords& type = words_for(*rule.rule);
    add("Rule type: ", fmt::format("{}, tried on {}.", type.name, type.tried_on));
    if (rule.protocol != nullptr) add("Protocol: ", rule.protocol->name);
    for (const AnalysedRule::Part& part : rule.parts) add("Reads: ", part.name);
    if (rule.lead)
        add("Fast Pattern ", fmt::format(R"("{}" on "{}" buffer.)", rule.lead_match().pattern,
                                         rule.lead_part().name));
    for (const std::string& note : rule.notes) add("Note: ", note);
    for (const std::string& warning : rule.warnings) add("Warning: ", warning);
    return text + '\n';
}

std::string text_report(const RuleAnalysis& analysis, std::string (*report)(const AnalysedRule&)) {
    std::string text;
    for (const auto& [rule, file, line, cause] : analysis.refused())
        text +=
            fmt::format("== Sid: UNKNOWN ==\n{}\n    FAILURE: {}\n    File: {}\n    Line: {}\n\n",
                        printable(rule), printable(cause), printable(file), line);
    for (const AnalysedRule& rule : analysis.rules()) text += report(rule);
    return text;
}

void write_content(JsonWriter& json, const AnalysedRule::Match& match, bool leads) {
    const Content& content = *match.content();
    json.text("pattern", match.pattern);
    json.number("length", content.pattern.size());
    json.flag("nocase", content.nocase);
    json.flag("negated", content.negated);
    json.flag("fast_pattern", content.fast_pattern);
    json.flag("is_mpm", leads);
}

void write_part(JsonWriter& json, const AnalysedRule& rule, const AnalysedRule::Part& part) {
    json.open();
    json.text("name", part.name);
    json.flag("is_mpm", rule.lead && &rule.lead_part() == &part);
    if (part.is_of_protocol && rule.protocol != nullptr)
        json.text("app_proto", rule.protocol->name);
    json.open_array("matches");
    for (const AnalysedRule::Match& match : part.matches) {
        json.open();
        json.text("name", match.keyword);
        if (match.content() != nullptr) {
            json.open("content");
            write_content(json, match, rule.lead && &rule.lead_match() == &match);
            json.close();
        }
        json.close();
    }
    json.close_array();
    json.close();
}

void write_sentences(JsonWriter& json, JsonWriter::Key key, const std::vector<std::string>& all) {
    if (all.empty()) return;
    json.open_array(key);
    for (const std::string& sentence : all) json.text(sentence);
    json.close_array();
}

void write_analysed_rule(JsonWriter& json, const AnalysedRule& analysed) {
    const Rule& rule = *analysed.rule;
    json.open();
    json.text("raw", rule.label.text);
    json.number("id", rule.label.sid);
    json.number("gid", rule.label.gid);
    json.number("rev", rule.label.rev);
    if (!rule.label.message.empty()) json.text("msg", rule.label.message);
    json.text("app_proto", analysed.protocol != nullptr ? analysed.protocol->name : "unknown");
    json.text("type", words_for(rule).name);
    json.open_array("flags");
    if (rule.directions.to_server) json.text("toserver");
    if (rule.directions.to_client) json.text("toclient");
    if (analysed.lead) json.text("prefilter");
    json.close_array();
    json.open_array("engines");
    for (const AnalysedRule::Part& part : analysed.parts) write_part(json, analysed, part);
    json.close_array();
    if (analysed.lead) {
        json.open("mpm");
        json.text("buffer", analysed.lead_part().name);
        write_content(json, analysed.lead_match(), true);
        json.close();
    }
    write_sentences(json, "warnings", analysed.warnings);
    write_sentences(json, "notes", analysed.notes);
    json.close_line();
}

}  // namespace

constinit const SettingRows analysis_rows = analysis_table;

void write_analysis(const RuleAnalysis& analysis, const Setting& config,
                    const std::string& directory) {
    const AnalysisSettings wanted = analysis_table.read(config);
    const auto write = [&](std::string_view name, Bytes content) {
        replace_file(std::filesystem::path{directory} / name, content);
    };
    if (wanted.literals) write("rules_fast_pattern.txt", text_report(analysis, literal_report));
    if (!wanted.rules) return;
    write("rules_analysis.txt", text_report(analysis, rule_report));
    ByteBuffer lines;
    JsonWriter json{lines};
    for (const AnalysedRule& rule : analysis.rules()) write_analysed_rule(json, rule);
    write("rules.json", lines.view());
}

}  // namespace hornbill
