#include "rules/indicators/reader.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "rules/indicators/columns.h"
#include "rules/indicators/spelling.h"

namespace hornbill::ioc {
namespace {

constexpr std::string_view not_understood = "is not understood";
constexpr std::string_view ambiguous =
    "may be a remark on the indicator before it; give it a line or a named column of its own";

constexpr bool ends_cell(char c) {
    return c == ',' || c == ';' || c == '\t' || c == '|' || c == '\n';
}

bool is_comment(std::string_view text) {
    return text.starts_with('#') || text.starts_with("//") || text.starts_with('!');
}

// Such as `-`, `*`, `12.` and the rule under a heading.
bool is_bullet(std::string_view word) {
    return word.find_first_not_of("-*+=>:[]\"'`\u00b7") == Bytes::npos ||
           ((word.ends_with('.') || word.ends_with(')')) &&
            parse_integer<std::uint16_t>(first(word, word.size() - 1)));
}

bool is_label(Heading heading) { return heading >= Heading::value && heading <= Heading::label; }

// What a hosts file sends its names to, and what it calls its own machine.
bool is_sink(std::string_view word) {
    return word == "0.0.0.0" || word == "127.0.0.1" || word == "::" || word == "::1";
}
bool is_own_name(std::string_view word) {
    return word.starts_with("localhost") || word.starts_with("ip6-") || word == "local" ||
           word == "broadcasthost" || is_sink(word);
}

struct Word {
    std::string_view text;
    bool starts_cell;
};

std::size_t word_size(std::string_view text) {
    for (std::size_t size = 0; size < text.size(); ++size) {
        const char c = text[size];
        if (ends_cell(c)) return size;
        if (c != ' ' && c != '[' && c != '(' && c != '{') continue;
        if (const std::size_t sign = defanged_sign_size(after(text, size)); sign > 0) {
            size += sign - 1;
        } else if (c == ' ') {
            return size;
        }
    }
    return text.size();
}

bool is_range(const Word& start, const Word& dash, std::string_view end) {
    return dash.text == "-" && !dash.starts_cell && parse_address(start.text) &&
           parse_address(strip_punctuation(end));
}

// Up to a comment. A label is parted from its value, and a range with spaces is one word.
void split_words(std::string_view text, std::vector<Word>& words) {
    words.clear();
    for (bool starts_cell = true; !text.empty();) {
        if (text.front() == ' ' || ends_cell(text.front())) {
            starts_cell = starts_cell || text.front() != ' ';
            text.remove_prefix(1);
            continue;
        }
        if (is_comment(text)) return;
        std::string_view word = first(text, word_size(text));
        const auto* sign =
            std::ranges::find_if(word, [](char c) { return c == ':' || c == '=' || c == '.'; });
        if (const std::string_view label{word.begin(), sign};
            sign != word.end() && *sign != '.' && !after(word, label.size()).starts_with("://") &&
            is_label(heading_of(label)) && !parse_address(word))
            word = first(word, label.size() + 1);
        text.remove_prefix(word.size());
        if (words.size() >= 2 && is_range(words[words.size() - 2], words.back(), word)) {
            words.pop_back();
            words.back().text = {words.back().text.begin(), word.end()};
        } else {
            words.push_back({word, std::exchange(starts_cell, false)});
        }
    }
}

class ListReader {
public:
    explicit ListReader(const Listener& listener) : listener_{listener} {}

    void read(std::string_view text) {
        while (!text.empty()) {
            const std::string_view before = text;
            if (!take_table_row(text)) {
                const Halves line = cut(text, '\n');
                read_line(trim(line.before));
                text = line.after;
            }
            line_ += static_cast<std::size_t>(
                std::ranges::count(first(before, before.size() - text.size()), '\n'));
        }
    }

private:
    // What a line or a cell has given so far.
    struct Taken {
        std::optional<Kind> kind;  // of the first
        bool was_link = false;
        bool has_other_words = false;
    };

    // What seems a header may be prose, as `IPs, domains` is. Rows of another width show that.
    bool take_table_row(std::string_view& text) {
        if (!columns_ || is_comment(text)) return false;
        std::string_view rest = text;
        take_row(rest, columns_->separator, cells_);
        const std::size_t width = columns_->names.size();
        const bool is_plain_list = cells_.size() > width && columns_->of_indicators.size() == width;
        if (cells_.size() < 2 || is_plain_list || (header_is_comment_ && cells_.size() != width))
            return false;
        const std::string_view row = trim(first(text, text.size() - rest.size()));
        if (!read_cells(row)) return false;
        text = rest;
        return true;
    }

    std::string_view cell(std::optional<std::size_t> column) const {
        return column && *column < cells_.size() ? cells_[*column] : "";
    }

    // Returns false for the header of a further table.
    bool read_cells(std::string_view row) {
        const Heading type = heading_of(cell(columns_->type));
        const std::string_view to_ids = cell(columns_->to_ids);
        const std::string_view value = cell(columns_->of_indicators.front());
        if (type == Heading::foreign) {
            listener_.skip(value, "is of a type that is not looked for", line_);
            return true;
        }
        if (to_ids == "0" || equals_nocase(to_ids, "false")) {
            listener_.skip(value, "has to_ids off", line_);
            return true;
        }
        const std::size_t earlier = count_;
        std::string_view faulty;
        for (const std::size_t column : columns_->of_indicators) {
            means_ja3_ =
                type == Heading::ja3 || std::ranges::binary_search(columns_->of_ja3, column);
            if (!read_cell(cell(column)) && faulty.empty()) faulty = cell(column);
        }
        if (count_ == earlier) {
            if (is_header(row)) return false;
            if (faulty.empty() && !std::ranges::all_of(cells_, is_bullet)) faulty = row;
        }
        if (!faulty.empty()) listener_.skip(faulty, not_understood, line_);
        return true;
    }

    // Returns whether it is understood. MISP joins two values with `|`.
    bool read_cell(std::string_view text) {
        if (is_bullet(text) || equals_nocase(text, "n/a") || equals_nocase(text, "none"))
            return true;
        const auto [value, second, is_pair] = cut(text, '|');
        if (!cut(value, ' ').found && !cut(value, '\n').found && indicator_.read(value) &&
            (indicator_.read_port(is_pair ? second : cell(columns_->port)) || !is_pair)) {
            take();
            return true;
        }
        // Before a digest stands a file's name, which may well look like a domain.
        if (is_pair && indicator_.read(second) && is_digest(indicator_.kind)) {
            take();
            return true;
        }
        split_words(text, words_);
        return read_words().kind.has_value();
    }

    // One that has an indicator is a row, such as `domain,evil.example`.
    bool is_header(std::string_view line) {
        const std::optional<Columns> columns = Columns::of(line);
        if (line.starts_with("#fields")) return columns.has_value();  // Zeek's names have dots
        return columns && std::ranges::none_of(columns->names, [&](std::string_view name) {
                   return indicator_.read(name);
               });
    }

    bool take_header(std::string_view line) {
        if (!is_header(line)) return false;
        columns_ = Columns::of(line);
        header_is_comment_ = line.starts_with('#');
        return true;
    }

    // Without a header to go by, the references in such a table would pass for indicators.
    bool names_foreign_column() const {
        return std::ranges::count_if(words_, &Word::starts_cell) > 1 &&
               std::ranges::any_of(words_, [](const Word& word) {
                   return word.starts_cell && heading_of(word.text) == Heading::foreign;
               });
    }

    void read_line(std::string_view line) {
        if (line.starts_with('#') && (!columns_ || header_is_comment_)) take_header(line);
        if (is_comment(line) || line.starts_with(';') || line.starts_with("sep=")) return;
        means_ja3_ = false;
        split_words(line, words_);
        if (words_.size() > 1 && is_own_name(words_[1].text)) return;
        if (words_.size() > 1 && is_sink(words_[0].text)) words_.erase(words_.begin());
        const Taken taken = read_words();
        if (!taken.kind) {
            if (take_header(line) || !taken.has_other_words) return;
            if (count_ == 0 && !columns_ && names_foreign_column())
                throw Error{
                    "the header in line {} has no known column of indicators; name that "
                    "'indicator'",
                    line_};
            listener_.skip(line, not_understood, line_);
        } else if (taken.kind == Kind::url && taken.has_other_words && !cut(line, ' ').found &&
                   !cut(line, '\t').found && indicator_.read(line) &&
                   indicator_.kind == Kind::url) {
            take();  // what seemed further cells may be the rest of the URL
        }
    }

    // An indicator counts if it is the first and leads its cell, if it is defanged, or if it goes
    // on with a list. Any other could be a source or a reporter.
    Taken read_words() {
        Taken taken;
        bool leads = true;
        for (const Word& word : words_) {
            leads = leads || word.starts_cell;
            if (!indicator_.read(word.text)) {
                const Heading heading = heading_of(word.text);
                if (heading == Heading::ja3 || (is_label(heading) && taken.kind))
                    means_ja3_ = heading == Heading::ja3;
                if (is_label(heading) || is_bullet(word.text)) continue;
                const bool goes_on_with_list = taken.kind && !taken.has_other_words;
                if (goes_on_with_list && looks_mistyped(word))
                    listener_.skip(word.text, not_understood, line_);
                taken.has_other_words = true;
                leads = false;
            } else if (indicator_.was_defanged || (taken.kind ? continues(taken) : leads)) {
                if (!taken.kind) taken = {indicator_.kind, indicator_.was_link, false};
                take();
            } else if (taken.kind) {
                listener_.skip(word.text, ambiguous, line_);
            }
        }
        return taken;
    }

    // Unlike a remark, a date or a score.
    static bool looks_mistyped(const Word& word) {
        return std::ranges::count(word.text, '.') >= 3 ||
               (word.text.size() >= 30 && hex_value(word.text.front()) &&
                hex_value(word.text.back()));
    }

    // After a digest, `sha256sum` writes the file's name.
    bool continues(const Taken& taken) const {
        return !taken.has_other_words && (!indicator_.was_link || taken.was_link) &&
               (indicator_.kind != Kind::domain || !is_digest(*taken.kind));
    }

    void take() {
        if (means_ja3_ && indicator_.kind == Kind::md5) indicator_.kind = Kind::ja3;
        listener_.take(indicator_, line_);
        ++count_;
    }

    const Listener& listener_;
    std::size_t line_ = 1, count_ = 0;
    std::optional<Columns> columns_;
    bool header_is_comment_ = false;
    bool means_ja3_ = false;  // by an MD5, here
    Indicator indicator_;
    std::vector<Word> words_;
    std::vector<std::string_view> cells_;
};

}  // namespace

void read_indicators(std::string_view bytes, const Listener& listener) {
    const std::string text = plain_text(bytes);
    std::string_view start = trim(text);
    if (consume(start, "[")) start = trim(start);
    // Nothing would tell its indicators from its references.
    if (consume(start, "{") && trim(start).starts_with('"'))
        throw Error{"it is JSON; export CSV, or pick out the indicators with jq -r"};
    ListReader{listener}.read(text);
}

}  // namespace hornbill::ioc
