#include "rules/rule_file.h"

#include "base/text.h"

namespace hornbill {
namespace {

// A cause quotes the text that it is about, which narrows a part down.
std::string_view part_quoted_in(std::string_view cause, std::string_view part) {
    for (Halves open = cut(cause, '\''); open.found;) {
        const auto [quoted, rest, closed] = cut(open.after, '\'');
        const std::size_t at = part.find(quoted);
        if (closed && !quoted.empty() && at != std::string_view::npos && at == part.rfind(quoted))
            return part.substr(at, quoted.size());
        open = cut(rest, '\'');
    }
    return part;
}

// A cause may quote a list of any length.
std::string shortened(std::string_view cause) {
    constexpr std::size_t kept = 300;
    if (cause.size() <= 2 * kept) return std::string{cause};
    return fmt::format("{} ... {}", first(cause, kept), last(cause, kept));
}

// Only in ASCII is each character sure to take one column.
std::string in_columns(std::string_view text) {
    std::string shown;
    for (const char c : text) shown += c == '\t' ? " " : printable({&c, 1});
    return shown;
}

// `line` is a view into the file's `text`, and not of its first line.
std::string_view indented(std::string_view line, std::string_view text) {
    const auto start = static_cast<std::size_t>(line.data() - text.data());
    const std::size_t margin = text.find_last_not_of(" \t", start - 1) + 1;
    return text.substr(margin, start - margin + line.size());
}

}  // namespace

LocatedError::LocatedError(const Error& error, std::string_view statement, std::string_view part)
    : Error{error} {
    part = part_quoted_in(what(), part);
    offset = static_cast<std::size_t>(part.data() - statement.data());
    size = part.size();
}

std::array<std::string, 2> point_at(std::string_view statement, const LocatedError& fault) {
    constexpr std::size_t width = 76, least_after = 40;
    const std::size_t end = std::min(statement.size(), std::max(width, fault.offset + least_after));
    const std::size_t start = end - std::min(end, width);
    const std::string_view rest = after(first(statement, end), fault.offset);
    const std::string before =
        (start > 0 ? "..." : "") + in_columns(after(first(statement, fault.offset), start));
    std::string caret(in_columns(first(rest, fault.size)).size(), '~');
    caret.replace(0, 1, "^");
    return {before + in_columns(rest) + (end < statement.size() ? "..." : ""),
            std::string(before.size(), ' ') + caret};
}

std::size_t for_each_statement(FileReader& files, const std::string& path, Messages& messages,
                               const std::function<void(const Line&)>& handle, bool has_rules) {
    constexpr std::size_t largest_file = std::size_t{1} << 30U;
    const std::string text = files.read(path, largest_file);
    const std::vector<Line> lines = content_lines(text);
    std::size_t faults = 0;
    std::string statement;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        const std::size_t number = line->number;
        for (statement = line->text; statement.ends_with('\\') && std::next(line) != lines.end();) {
            statement.pop_back();
            statement += indented((++line)->text, text);
        }
        try {
            handle({statement, number});
        } catch (const Error& error) {
            const auto* located = dynamic_cast<const LocatedError*>(&error);
            const auto excerpt =
                point_at(statement,
                         located != nullptr ? *located : LocatedError{error, statement, statement});
            const Citation citation{path, number, statement, has_rules, excerpt};
            messages.say(Severity::error, shortened(error.what()), &citation);
            ++faults;
        }
    }
    return faults;
}

}  // namespace hornbill
