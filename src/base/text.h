// ASCII text, whatever the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hornbill {

class ByteBuffer;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_upper(c) || is_lower(c); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_printable(char c) { return c >= ' ' && c <= '~'; }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr char to_upper(char c) { return is_lower(c) ? static_cast<char>(c - ('a' - 'A')) : c; }

constexpr std::optional<unsigned> hex_value(char c) {
    if (is_digit(c)) return static_cast<unsigned>(c - '0');
    const char lower = to_lower(c);
    if (lower >= 'a' && lower <= 'f') return static_cast<unsigned>(lower - 'a' + 10);
    return std::nullopt;
}

constexpr bool equals_nocase(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, [](char x, char y) { return to_lower(x) == to_lower(y); });
}

constexpr bool starts_with_nocase(std::string_view text, std::string_view prefix) {
    return equals_nocase(text.substr(0, prefix.size()), prefix);
}

constexpr std::string_view trim(std::string_view text) {
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    return text;
}

// Removes `prefix` if the text starts with it.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

struct Halves {
    std::string_view before, after;
    bool found;
};

// Cuts at the first separator. Without one, all of the text is `before`.
constexpr Halves cut(std::string_view text, char separator) {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos) return {text, {}, false};
    return {text.substr(0, at), text.substr(at + 1), true};
}

// All of the text must be the number.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
    Integer value{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
    if (error != std::errc{} || end != text.end()) return std::nullopt;
    return value;
}

// A number of bytes: `4096`, `32kb`, `1.5 MiB`. Every unit is a power of 1024.
std::optional<std::uint64_t> parse_size(std::string_view text);

// The trimmed parts between separators; none for blank text.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string lowercase(std::string_view text);

// The length of the well-formed UTF-8 character at the front (RFC 3629), or 0.
std::size_t utf8_length(std::string_view text);

// Text that is safe on a terminal and stays on one line: other bytes are written as \xNN.
void append_printable(ByteBuffer& out, std::string_view text);
std::string printable(std::string_view text);

}  // namespace hornbill
