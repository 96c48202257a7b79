// An explanation for people.
#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "commands/explain/checklist.h"
#include "commands/explain/excerpt.h"
#include "commands/explain/explanation.h"

namespace hornbill::explain {
namespace {

// A buffer's name goes above its steps, and its bytes below them.
std::string checklist_of(const Exhibit& exhibit, const Style& style) {
    using enum Style::Ink;
    const std::array signs{style.paint(green, "ok  "), style.paint(red, "FAIL"),
                           style.paint(faint, "-   ")};
    std::string text;
    std::optional<std::size_t> current;
    const auto enter = [&](std::optional<std::size_t> next) {
        if (next == current) return;
        if (current)
            for (const std::string& line : excerpt_of(exhibit.buffers[*current].sighting, style))
                text += fmt::format("        {}\n", line);
        current = next;
        if (!next) return;
        const auto& [name, sighting] = exhibit.buffers[*next];
        text += "        in " + style.paint(bold, printable(name));
        if (sighting.is_seen())
            text += fmt::format(" ({})", amount(sighting.bytes.size(), "byte", "bytes"));
        text += '\n';
    };
    for (const Exhibit::Finding& finding : exhibit.findings) {
        enter(finding.buffer);
        text += fmt::format("  {}  {}{}{}{}\n", signs.at(static_cast<std::size_t>(finding.status)),
                            current ? "  " : "", printable(finding.text),
                            finding.remark.empty() ? "" : "  <- ", printable(finding.remark));
    }
    enter(std::nullopt);
    return text;
}

}  // namespace

std::string as_text(const Explanation& explanation, bool has_colour) {
    using enum Style::Ink;
    constexpr std::array inks{green, yellow, red, red};
    constexpr std::array titles{"Alert:", "Match without an alert:", "Next:"};
    const Style style{has_colour};
    const Listing& rule = explanation.rule;
    std::string text = fmt::format(
        "{} at {}\n  {}\n\n{}{}\n", style.paint(bold, fmt::format("Rule {}", rule.sid)),
        rule.place(), printable(rule.text),
        style.paint(inks.at(static_cast<std::size_t>(explanation.verdict)), explanation.headline),
        explanation.sequel);
    for (const std::string& note : explanation.notes) text += note + '\n';
    if (!explanation.stops.empty())
        text += fmt::format("\nWhere the {}flows stopped:\n",
                            explanation.stops_are_of_all_flows ? "" : "first million ");
    for (const auto& [condition, flows] : explanation.stops)
        text += fmt::format("  {:>7}  {}\n", flows, printable(condition));
    for (const Exhibit& exhibit : explanation.exhibits) {
        const bool is_closest =
            exhibit.kind == Exhibit::Kind::miss && &exhibit == explanation.exhibits.data();
        const std::string_view title =
            is_closest ? "Closest:" : titles.at(static_cast<std::size_t>(exhibit.kind));
        text += fmt::format("\n{} {}\n{}", style.paint(bold, title), exhibit.place,
                            checklist_of(exhibit, style));
        for (const std::string& note : exhibit.notes) text += fmt::format("  {}\n", note);
    }
    return text;
}

}  // namespace hornbill::explain
