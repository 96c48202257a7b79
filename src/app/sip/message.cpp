#include "app/sip/message.h"

#include <algorithm>
#include <tuple>

#include "app/sip/sdp.h"
#include "base/text.h"

namespace hornbill::sip {
namespace {

// The headers that rules can read (RFC 3261, sections 7.3.3 and 20).
constexpr auto header_letters = std::to_array<std::pair<std::string_view, char>>({
    {"From", 'f'},
    {"To", 't'},
    {"Via", 'v'},
    {"Content-Type", 'c'},
    {"Content-Length", 'l'},
    {"User-Agent", user_agent_letter},
});

char letter_of(Bytes name) {
    if (name.size() == 1) return to_lower(name[0]);
    for (const auto& [full_name, letter] : header_letters)
        if (equals_nocase(name, full_name)) return letter;
    return '\0';
}

// Calls `visit` with the letter and value of each header that has a letter.
template <typename Visit>
void for_each_header(Bytes head, Visit visit) {
    for (Bytes rest = cut(head, '\n').after; !rest.empty();) {
        // A line that starts with a blank continues the one before it.
        std::size_t end = rest.find('\n');
        while (end < rest.size() - 1 && (rest[end + 1] == ' ' || rest[end + 1] == '\t'))
            end = rest.find('\n', end + 1);
        const Bytes line = first(rest, end);
        rest = after(rest, line.size() + 1);
        const auto [name, value, found] = cut(line, ':');
        if (const char letter = letter_of(trim(name)); found && letter != '\0')
            visit(letter, trim(value));
    }
}

bool is_version(Bytes text) {
    return consume(text, "SIP/") && !text.empty() &&
           std::ranges::all_of(text, [](char c) { return is_digit(c) || c == '.'; });
}

}  // namespace

std::optional<StartLine> StartLine::read(Bytes head, Direction direction) {
    const Bytes text = first(head, head.find(line_end));
    const Halves one = cut(text, ' ');
    const Halves two = cut(one.after, ' ');
    if (text.find('\n') != Bytes::npos || one.before.empty() || two.before.empty())
        return std::nullopt;
    if (direction == Direction::to_client) {
        if (!is_version(one.before) || two.before.size() != 3) return std::nullopt;
        return StartLine{
            .text = text, .version = one.before, .code = two.before, .reason = two.after};
    }
    if (!std::ranges::all_of(one.before, is_letter) || !is_version(two.after)) return std::nullopt;
    return StartLine{.text = text, .version = two.after, .method = one.before, .uri = two.before};
}

std::optional<std::uint32_t> content_length(Bytes head) {
    std::optional<Bytes> length;
    for_each_header(head, [&](char letter, Bytes value) {
        if (letter == 'l' && !length) length = value;
    });
    return parse_integer<std::uint32_t>(length.value_or("0"));
}

Message::Message(Memory& memory, Direction direction, Bytes wire, std::size_t head_size)
    : LoneMessage{memory, direction},
      wire_{memory, wire},
      head_{first(wire_.view(), head_size)},
      entries_{&memory} {
    start = StartLine::read(head_, direction).value_or(StartLine{});
    const Bytes body = after(wire_.view(), head_size + line_end.size());
    if (sdp::is_description(body)) description = body;
}

void Message::index_fields() {
    const auto add = [&](Field field, Bytes value) {
        entries_.push_back({field, static_cast<std::uint32_t>(entries_.size()), value});
    };
    for_each_header(head_,
                    [&](char letter, Bytes value) { add({Field::Part::header, letter}, value); });
    Field::Part part = Field::Part::session;
    for (Bytes rest = description; const std::optional<sdp::Line> line = sdp::take_line(rest);) {
        if (line->type == 'm') part = Field::Part::medium;
        add({part, line->type}, line->value);
    }
    std::ranges::sort(entries_, {},
                      [](const Entry& entry) { return std::tuple{entry.field, entry.position}; });
}

std::optional<Bytes> Message::find(Field field, std::size_t index) const {
    const std::span<const Entry> found =
        std::ranges::equal_range(entries_, field, {}, &Entry::field);
    return index < found.size() ? std::optional{found[index].value} : std::nullopt;
}

}  // namespace hornbill::sip
