#include "cli/keyword_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace hornbill {
namespace {

using Entry = Vocabulary::Entry;

std::string features_of(const Entry& entry) {
    std::vector<std::string_view> features;
    if (entry.argument == Argument::none || entry.kind == "sticky buffer")
        features.emplace_back("No option");
    if (!entry.kind.empty()) features.push_back(entry.kind);
    return features.empty() ? "none" : fmt::format("{}", fmt::join(features, ":"));
}

std::string description_of(const Entry& entry) {
    return fmt::format("{}:\n\tDescription: {}\n\tFeatures: {}\n", entry.name, entry.help,
                       features_of(entry));
}

// A line for each spelling, as the Suricata Language Server reads it.
std::string as_csv(const Vocabulary& vocabulary) {
    std::string text = "name;description;app layer;features;documentation\n";
    for (const Entry& entry : vocabulary.entries()) {
        std::string help{entry.help};
        std::ranges::replace(help, ';', ',');
        const std::string rest =
            fmt::format("{};{};{};;\n", help, is_lower(entry.group.front()) ? entry.group : "Unset",
                        features_of(entry));
        text += fmt::format("{};{}", entry.name, rest);
        for (const std::string_view alias : entry.aliases)
            text += fmt::format("{};{}", alias, rest);
    }
    return text;
}

std::string as_markdown(const Vocabulary& vocabulary) {
    std::string text =
        "# Rule keywords\n\nMade by `hornbill --list-keywords=markdown`. The syntax of each is "
        "that of Suricata 8's user guide.\n"
        "A rule with any other keyword is refused by name.\n";
    std::string_view group;
    for (const Entry& entry : vocabulary.entries()) {
        if (std::exchange(group, entry.group) != entry.group)
            text += fmt::format("\n## {}\n\n| Keyword | Kind | Meaning |\n|---|---|---|\n", group);
        std::vector<std::string_view> names{entry.name};
        names.insert(names.end(), entry.aliases.begin(), entry.aliases.end());
        text +=
            fmt::format("| `{}` | {} | {} |\n", fmt::join(names, "`, `"), entry.kind, entry.help);
    }
    return text;
}

}  // namespace

std::string list_keywords(const Vocabulary& vocabulary, std::string_view format) {
    if (format == "csv") return as_csv(vocabulary);
    if (format == "markdown") return as_markdown(vocabulary);
    if (!format.empty() && format != "all" && format != "short")
        return description_of(vocabulary.at(format));
    std::string text;
    for (const Entry& entry : vocabulary.entries())
        text += format == "all" ? description_of(entry) : fmt::format("- {}\n", entry.name);
    return text;
}

}  // namespace hornbill
