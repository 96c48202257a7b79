#include "commands/test/spec.h"

#include <array>
#include <utility>

#include "base/nearest_word.h"
#include "base/text.h"

namespace hornbill::rule_test {
namespace {

void read_check(const YamlNode& check, Spec& spec) {
    constexpr std::array<std::string_view, 2> kinds{"filter", "stats"};
    if (check.key == "stats") {
        spec.checks.push_back(LogCheck::stats(check));
    } else if (check.kind == YamlNode::Kind::map && unmet_requirement(check)) {
        spec.skipped_check = unmet_requirement(check);
    } else if (check.key == "filter") {
        spec.checks.push_back(LogCheck::filter(check));
    } else {
        spec.unsupported.push_back(check.complaint("this kind of check is not supported" +
                                                   suggestion_for(check.key, kinds)));
    }
}

// An argument such as `--set a: b` is a map to YAML, which `text` refuses.
void read_arguments(const YamlNode& list, Spec& spec) {
    for (const YamlNode& item : list.items()) {
        const auto words = split_as_a_shell(item.text());
        if (!words) item.refuse("a quote is not closed");
        spec.arguments.insert(spec.arguments.end(), words->begin(), words->end());
    }
}

// Any other could steer a library.
void read_environment(const YamlNode& map, Spec& spec) {
    for (const YamlNode& variable : map.members()) {
        if (variable.key != "TZ" && !variable.key.starts_with("SURICATA_"))
            variable.refuse("a test may set only TZ and SURICATA_*");
        spec.environment[variable.key] = variable.text();
    }
}

}  // namespace

Spec::Spec(std::string_view yaml) {
    constexpr auto keys =
        std::to_array<std::string_view>({"requires", "skip", "pcap", "args", "env", "exit-code",
                                         "checks", "name", "description", "comment"});
    const YamlNode root = parse_yaml(yaml);
    if (const YamlNode* skip = root.find("skip")) skipped = reason_to_skip(*skip);
    if (!skipped) skipped = unmet_requirement(root);
    if (skipped) return;
    root.expect_keys(keys);
    if (const YamlNode* path = root.find("pcap"); path != nullptr && !path->as_flag())
        capture = path->text();
    if (const YamlNode* list = root.find("args")) read_arguments(*list, *this);
    if (const YamlNode* map = root.find("env")) read_environment(*map, *this);
    if (const YamlNode* code = root.find("exit-code")) exit_code = code->count();
    if (const YamlNode* list = root.find("checks"))
        for (const YamlNode& item : list->items())
            for (const YamlNode& check : item.members()) read_check(check, *this);
}

std::optional<std::vector<std::string>> split_as_a_shell(std::string_view text) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = '\0';
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (quote == '\0' && is_space(c)) {
            in_word = false;
            continue;
        }
        if (!std::exchange(in_word, true)) words.emplace_back();
        const bool escapes = c == '\\' && quote != '\'' && at + 1 < text.size() &&
                             (quote == '\0' || std::string_view{R"("\$`)"}.find(text[at + 1]) !=
                                                   std::string_view::npos);
        if (escapes) {
            words.back() += text[++at];
        } else if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
            quote = quote == '\0' ? c : '\0';
        } else {
            words.back() += c;
        }
    }
    if (quote != '\0') return std::nullopt;
    return words;
}

}  // namespace hornbill::rule_test
