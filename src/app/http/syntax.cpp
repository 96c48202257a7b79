#include "app/http/syntax.h"

#include <algorithm>

namespace hornbill::http {

namespace {

constexpr bool is_word(char c) { return !is_space(c); }
constexpr bool is_space_or_nul(char c) { return is_space(c) || c == '\0'; }

std::optional<std::uint64_t> take_number(Bytes& text) {
    return parse_integer<std::uint64_t>(take_while(text, is_digit));
}

bool starts_loosely(Bytes& text, std::string_view word) {
    for (const char wanted : word) {
        take_while(text, [](char c) { return c == '\0'; });
        if (text.empty() || to_lower(text.front()) != to_lower(wanted)) return false;
        text.remove_prefix(1);
    }
    return true;
}

}  // namespace

std::size_t find_line_break(Bytes bytes, std::size_t from) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (std::size_t at = from; at < bytes.size(); ++at) {
        // Skips the words that have no byte as low as CR.
        for (; at + 8 < bytes.size(); at += 8) {
            const auto word = load_word<std::uint64_t>(bytes, at);
            if (((word - (ones * ('\r' + 1))) & ~word & (ones * 0x80)) != 0) break;
        }
        while (at + 1 < bytes.size() && octet(bytes[at]) > '\r') ++at;
        if (is_line_break(bytes[at])) return at;
    }
    return Bytes::npos;
}

bool equals_loosely(Bytes text, std::string_view word) {
    return starts_loosely(text, word) && text.find_first_not_of('\0') == Bytes::npos;
}

bool contains_loosely(Bytes text, std::string_view word) {
    for (; !text.empty(); text.remove_prefix(1)) {
        Bytes candidate = text;
        if (text.front() != '\0' && starts_loosely(candidate, word)) return true;
    }
    return false;
}

Method classify_method(Bytes name) {
    const auto* const found = std::ranges::find(known_methods, name);
    if (found == known_methods.end()) return Method::unknown;
    return std::min(static_cast<Method>(found - known_methods.begin()), Method::other_known);
}

Bytes first_word(Bytes line) {
    take_while(line, is_space);
    return take_while(line, is_word);
}

Version parse_version(Bytes text) {
    using enum Version::Number;
    if (text == "HTTP/1.1") return {v1_1};
    if (!starts_with_nocase(text, "HTTP")) return {};
    text.remove_prefix(4);
    bool padded = !take_while(text, is_space).empty();
    if (!consume(text, "/")) return {};
    if (text == "0.9") return {v0_9, padded};
    padded = !take_while(text, [](char c) { return is_space(c) || c == '0'; }).empty() || padded;
    if (text == "1.1") return {v1_1, padded};
    if (text == "1.0") return {v1_0, padded};
    return text == ".9" ? Version{v0_9, padded} : Version{};
}

RequestLine split_request_line(Bytes line) {
    RequestLine parts{.indent = take_while(line, is_space),
                      .method = take_while(line, is_word),
                      .delimiter = take_while(line, is_space)};
    line = trim(line);
    std::size_t split = line.rfind(' ');
    unsigned odd_spaces = 0;  // counted without a branch, so that long URIs go by in vectors
    for (const char c : trim(first(line, split))) odd_spaces += c >= '\t' && c <= '\r' ? 1 : 0;
    parts.odd_space_in_uri = odd_spaces != 0;
    if (parts.odd_space_in_uri && split == Bytes::npos) split = line.find_last_of("\t\v\f\r");
    parts.uri = trim(first(line, split));
    parts.version = trim(after(line, split));
    return parts;
}

bool starts_like_status_line(Bytes line) {
    take_while(line, is_space_or_nul);
    return starts_with_nocase(line, "http");
}

StatusLine split_status_line(Bytes line) {
    StatusLine parts;
    take_while(line, is_space_or_nul);
    parts.version = take_while(line, is_word);
    take_while(line, is_space);
    parts.status = take_while(line, is_word);
    if (!take_while(line, is_space).empty()) parts.reason = without_line_end(line);
    return parts;
}

std::uint16_t parse_status(Bytes text) {
    const std::uint16_t status = parse_integer<std::uint16_t>(text).value_or(0);
    return status >= 100 && status <= 999 ? status : 0;
}

ContentLength parse_content_length(Bytes text) {
    const Bytes junk = take_while(text, [](char c) { return !is_digit(c); });
    if (text.empty()) return {};
    return {.value = take_number(text), .junk_before = !junk.empty(), .junk_after = !text.empty()};
}

std::optional<ContentRange> parse_content_range(Bytes text) {
    text = trim(cut(text, ' ').after);  // any unit will do
    ContentRange range;
    if (!consume(text, "*")) {
        range.start = take_number(text);
        if (consume(text, "-")) range.end = take_number(text);
        if (!range.start || !range.end) return std::nullopt;
    }
    if (!consume(text, "/")) return std::nullopt;
    range.size = take_number(text);
    if (!range.size && !(range.start && text.starts_with('*'))) return std::nullopt;
    return range;
}

}  // namespace hornbill::http
