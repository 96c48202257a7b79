#include "commands/explain/excerpt.h"

#include <set>

#include "base/text.h"

namespace hornbill::explain {
namespace {

constexpr std::size_t row_columns = 72;
constexpr std::size_t enough_rows = 6;

std::string spelling_of(char byte) {
    switch (byte) {
        case '\r': return "\\r";
        case '\n': return "\\n";
        case '\t': return "\\t";
        case '\\': return "\\\\";
        default: return printable({&byte, 1});
    }
}

std::vector<Stretch> rows_of(Bytes bytes) {
    std::vector<Stretch> rows;
    std::size_t columns = row_columns;
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (columns >= row_columns) {
            rows.push_back({at, at});
            columns = 0;
        }
        ++rows.back().to;
        // In binary data a line feed is a byte like any other.
        const bool ends_line =
            bytes[at] == '\n' && at > 0 && (is_printable(bytes[at - 1]) || is_space(bytes[at - 1]));
        columns += ends_line ? row_columns : spelling_of(bytes[at]).size();
    }
    return rows;
}

std::set<std::size_t> choose_rows(const std::vector<Stretch>& rows, const Sighting& sighting) {
    const auto row_at = [&](std::size_t offset) {
        const auto found = std::ranges::upper_bound(rows, offset, {}, &Stretch::to);
        return std::min(static_cast<std::size_t>(found - rows.begin()), rows.size() - 1);
    };
    std::set<std::size_t> chosen;
    std::size_t focus = sighting.steps.back().searched.from;
    const auto choose = [&](Stretch stretch) {
        if (stretch.empty()) return;
        chosen.insert({row_at(stretch.from), row_at(stretch.to - 1)});
        focus = stretch.from;
    };
    for (const Sighting::Trace& trace : sighting.steps) choose(trace.matched);
    choose(sighting.likeness);
    const std::size_t start =
        std::min(row_at(focus), rows.size() - std::min(rows.size(), enough_rows));
    for (std::size_t row = start;
         row < rows.size() && (chosen.size() < enough_rows || row <= row_at(focus)); ++row)
        chosen.insert(row);
    return chosen;
}

char mark_at(std::size_t offset, const Sighting& sighting) {
    const auto covers = [&](Stretch stretch) {
        return stretch.from <= offset && offset < stretch.to;
    };
    if (std::ranges::any_of(sighting.steps, covers, &Sighting::Trace::matched)) return '^';
    return covers(sighting.likeness) ? '~' : ' ';
}

void add_row(std::vector<std::string>& lines, Stretch row, const Sighting& sighting,
             const Style& style) {
    std::string text;
    std::string marks;
    for (std::size_t at = row.from; at < row.to;) {
        const char mark = mark_at(at, sighting);
        std::string run;
        for (; at < row.to && mark_at(at, sighting) == mark; ++at)
            run += spelling_of(sighting.bytes[at]);
        marks.append(run.size(), mark);
        text += mark == ' '
                    ? run
                    : style.paint(mark == '^' ? Style::Ink::green : Style::Ink::yellow, run);
    }
    lines.push_back(
        style.paint(Style::Ink::faint, fmt::format("{:>6} | ", sighting.offset + row.from)) + text);
    marks.erase(marks.find_last_not_of(' ') + 1);
    if (!marks.empty()) lines.push_back(style.paint(Style::Ink::faint, "       | ") + marks);
}

}  // namespace

std::string Style::paint(Ink ink, std::string_view text) const {
    if (!has_colour) return std::string{text};
    return fmt::format("\033[{}m{}\033[0m", static_cast<int>(ink), text);
}

std::vector<std::string> excerpt_of(const Sighting& sighting, const Style& style) {
    std::vector<std::string> lines;
    const std::vector<Stretch> rows = rows_of(sighting.bytes);
    if (rows.empty()) return lines;
    const std::string gap = style.paint(Style::Ink::faint, "   ... |");
    std::size_t next = 0;
    for (const std::size_t row : choose_rows(rows, sighting)) {
        if (row != next) lines.push_back(gap);
        add_row(lines, rows[row], sighting, style);
        next = row + 1;
    }
    if (next != rows.size()) lines.push_back(gap);
    return lines;
}

}  // namespace hornbill::explain
