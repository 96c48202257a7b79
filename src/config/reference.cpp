// The schema as text for people.
#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.h"
#include "config/schema.h"

namespace hornbill {
namespace {

std::string values_of(const SettingForm& form) {
    return form.describe != nullptr ? form.describe() : std::string{form.takes};
}

// A row, with all the keys that it is mounted at: for each word, the spellings there.
struct ReferenceRow {
    const SettingRow* row;
    std::vector<std::vector<std::string_view>> words;
    std::string_view repeats{};  // for a section: the key that has its rows

    bool takes_in(const SettingRow* other, std::span<const std::string_view> path) {
        if (other != row || path.size() != words.size() || path.front() != words.front().front())
            return false;
        for (std::size_t at = 0; at < path.size(); ++at)
            if (std::ranges::count(words[at], path[at]) == 0) words[at].push_back(path[at]);
        return true;
    }

    std::string key() const {
        constexpr std::size_t most_named = 9;
        std::vector<std::string> parts;
        for (const auto& spellings : words) {
            if (spellings.size() == 1) {
                parts.emplace_back(spellings.front());
            } else {
                parts.push_back(spellings.size() > most_named
                                    ? "*"
                                    : fmt::format("{{{}}}", fmt::join(spellings, ",")));
            }
        }
        return fmt::format("`{}`", fmt::join(parts, "."));
    }
};

std::size_t rows_under(const SettingForm& form) {
    std::size_t count = form.row_count;
    for (const SettingRow& row : SettingRows{form.first_row, form.row_count})
        count += rows_under(row.form);
    return count;
}

std::vector<ReferenceRow> reference_rows(const Schema& schema) {
    constexpr std::size_t most_repeated = 6;
    std::vector<ReferenceRow> rows;
    std::set<std::string_view> seen;
    std::map<const SettingRow*, std::string_view> sections;
    for (std::size_t at = 0; at < schema.entries().size(); ++at) {
        const Schema::Entry& entry = schema.entries()[at];
        const SettingForm& form = entry.row->form;
        const std::vector<std::string_view> path = split(entry.path, '.');
        std::string_view repeats;
        if (form.use == SettingForm::Use::section) {
            repeats = sections.emplace(form.first_row, entry.path).first->second;
            if (rows_under(form) <= most_repeated || split(repeats, '.').size() == path.size())
                continue;
            at += rows_under(form);
        } else if (!seen.insert(entry.path).second) {
            continue;
        }
        if (std::ranges::any_of(rows, [&](auto& row) { return row.takes_in(entry.row, path); }))
            continue;
        ReferenceRow& added = rows.emplace_back(ReferenceRow{entry.row, {}, repeats});
        for (const std::string_view word : path) added.words.push_back({word});
    }
    return rows;
}

// Neighbours with the same reason share a line.
std::string table_of_reasons(const std::vector<ReferenceRow>& rows, SettingForm::Use use,
                             std::string_view heading) {
    std::vector<std::pair<std::string, std::string_view>> lines;
    for (const ReferenceRow& each : rows) {
        if (each.row->form.use != use) continue;
        if (!lines.empty() && lines.back().second == each.row->help) {
            lines.back().first += ", " + each.key();
        } else {
            lines.emplace_back(each.key(), each.row->help);
        }
    }
    std::string text = fmt::format("\n## {}\n\n| Key | Note |\n|---|---|\n", heading);
    for (const auto& [keys, reason] : lines) text += fmt::format("| {} | {} |\n", keys, reason);
    return text;
}

}  // namespace

std::string list_settings(const Schema& schema) {
    constexpr auto uses = std::to_array<std::string_view>(
        {"value", "tree", "section", "no effect", "unsupported", "unsafe"});
    std::string text;
    for (const auto& [path, row] : schema.entries())
        if (row->form.use != SettingForm::Use::section)
            text += fmt::format("{}\t{}\t{}\t{}\t{}\n", path,
                                uses.at(static_cast<std::size_t>(row->form.use)),
                                values_of(row->form), row->fallback, row->help);
    return text;
}

std::string describe_settings(const Schema& schema) {
    using enum SettingForm::Use;
    const std::vector<ReferenceRow> rows = reference_rows(schema);
    std::string text =
        "# Settings\n\nMade by `hornbill --list-settings=markdown`. A `*` stands for an item of a "
        "list, or for a name.\nThe defaults are those of a file that leaves the key out; "
        "[configuration.md](configuration.md) has the rest.\n\n"
        "## Read\n\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n";
    for (const ReferenceRow& each : rows) {
        const SettingRow& row = *each.row;
        if (!each.repeats.empty())
            text += fmt::format("| {} | the keys of `{}` | | {} |\n", each.key(), each.repeats,
                                row.help);
        if (row.form.read != nullptr)
            text += fmt::format("| {} | {} | {} | {} |\n", each.key(), values_of(row.form),
                                row.fallback, row.help);
    }
    return text + table_of_reasons(rows, no_effect, "Without effect") +
           table_of_reasons(rows, unsupported, "Unsupported: asking for one is a warning") +
           table_of_reasons(rows, unsafe, "Unsupported: asking for one is an error");
}

}  // namespace hornbill
