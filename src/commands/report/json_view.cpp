#include "commands/report/json_view.h"

#include <fmt/format.h>

#include <bit>
#include <span>

#include "base/text.h"
#include "commands/report/json_tree.h"
#include "commands/report/limits.h"

namespace hornbill::report {
namespace {

// Whether any of eight bytes is a quote or a backslash, in the top bit of the first that is.
constexpr std::uint64_t quotes_and_backslashes(std::uint64_t word) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const auto zeros = [](std::uint64_t bytes) { return (bytes - ones) & ~bytes & (ones * 0x80); };
    return zeros(word ^ (ones * '"')) | zeros(word ^ (ones * '\\'));
}

// Each of these measures the value at the front, and gives 0 if it does not end.

std::size_t string_length(Bytes json) {
    std::size_t at = 1;
    while (at < json.size()) {
        if (std::endian::native == std::endian::little && at + 8 <= json.size()) {
            const std::uint64_t marks = quotes_and_backslashes(load_word<std::uint64_t>(json, at));
            at += static_cast<std::size_t>(std::countr_zero(marks)) / 8;
            if (marks == 0) continue;
        }
        if (json[at] == '"') return at + 1;
        at += json[at] == '\\' ? 2U : 1U;
    }
    return 0;
}

std::size_t container_length(Bytes json) {
    std::size_t depth = 0;
    for (std::size_t at = 0; at < json.size(); ++at) {
        const char c = json[at];
        if (c == '"') {
            const std::size_t length = string_length(after(json, at));
            if (length == 0) break;
            at += length - 1;
        } else if (c == '{' || c == '[') {
            ++depth;
        } else if ((c == '}' || c == ']') && --depth == 0) {
            return at + 1;
        }
    }
    return 0;
}

std::size_t value_length(Bytes json) {
    if (json.starts_with('"')) return string_length(json);
    if (json.starts_with('{') || json.starts_with('[')) return container_length(json);
    const auto ends_it = [](char c) { return c == ',' || c == '}' || c == '"' || is_space(c); };
    const Bytes::iterator end = std::ranges::find_if(json, ends_it);
    return end == json.end() ? 0 : static_cast<std::size_t>(end - json.begin());
}

void skip_space(Bytes& json) {
    while (!json.empty() && is_space(json.front())) json.remove_prefix(1);
}

bool take_mark(Bytes& json, char mark) {
    skip_space(json);
    if (!json.starts_with(mark)) return false;
    json.remove_prefix(1);
    return true;
}

Bytes take_value(Bytes& json) {
    skip_space(json);
    const Bytes value = first(json, value_length(json));
    json.remove_prefix(value.size());
    return value;
}

Bytes unquoted(Bytes value) {
    return value.starts_with('"') ? value.substr(1, value.size() - 2) : Bytes{};
}

// Calls `visit(key, value)` while it returns true. Returns whether all of an object was seen.
template <typename Visit>
bool visit_members(Bytes json, Visit visit) {
    if (!take_mark(json, '{')) return false;
    do {
        const Bytes key = take_value(json);
        if (!key.starts_with('"') || !take_mark(json, ':')) return false;
        const Bytes value = take_value(json);
        if (value.empty() || !visit(unquoted(key), value)) return false;
    } while (take_mark(json, ','));
    return take_mark(json, '}') && trim(json).empty();
}

}  // namespace

JsonView::JsonView(Bytes json) {
    const bool is_whole = visit_members(json, [&](Bytes key, Bytes value) {
        if (count_ < members_.size()) members_[count_++] = {key, value};
        return true;
    });
    if (!is_whole) count_ = 0;
}

Bytes JsonView::raw(std::string_view key) const {
    for (const Member& member : std::span{members_}.first(count_))
        if (member.key == key) return member.value;
    return {};
}

JsonView JsonView::first_of(std::string_view key) const {
    Bytes array = raw(key);
    return JsonView{take_mark(array, '[') ? take_value(array) : Bytes{}};
}

std::optional<std::uint64_t> JsonView::number(std::string_view key) const {
    return parse_integer<std::uint64_t>(raw(key));
}

Bytes JsonView::word(std::string_view key) const { return unquoted(raw(key)); }

std::string JsonView::text(std::string_view key) const {
    const Bytes written = word(key);
    if (written.find('\\') == Bytes::npos) return std::string{written};
    return unescaped(raw(key)).value_or(std::string{written});
}

void for_each_member(Bytes json, const std::function<void(Bytes, Bytes)>& visit) {
    visit_members(json, [&](Bytes key, Bytes value) {
        visit(key, value);
        return true;
    });
}

Bytes shortened(Bytes text, std::size_t limit) {
    if (text.size() <= limit) return text;
    while (limit > 0 && (octet(text[limit]) & 0xc0U) == 0x80) --limit;
    return first(text, limit);
}

std::string abridged_text(Bytes text) {
    const Bytes start = shortened(text, limits::value_bytes);
    if (start.size() == text.size()) return std::string{text};
    return fmt::format("{}… [{} more bytes]", start, text.size() - start.size());
}

}  // namespace hornbill::report
