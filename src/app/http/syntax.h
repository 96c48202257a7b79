// The small grammars of HTTP/1, read as leniently as servers and browsers do. Nothing here has
// state, and every view is part of the input.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/bytes.h"
#include "base/text.h"

namespace hornbill::http {

// Removes and returns the bytes at the front for which `holds` is true.
template <typename Predicate>
constexpr Bytes take_while(Bytes& bytes, Predicate holds) {
    std::size_t size = 0;
    while (size < bytes.size() && holds(bytes[size])) ++size;
    const Bytes taken = first(bytes, size);
    bytes.remove_prefix(size);
    return taken;
}

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_line_break(char c) { return c == '\r' || c == '\n'; }

inline constexpr auto token_characters = [] {  // RFC 9110, 5.6.2
    std::array<bool, 256> table{};
    for (char c = '!'; c <= '~'; ++c) table[octet(c)] = true;
    for (const char c : Bytes{R"("(),/:;<=>?@[\]{})"}) table[octet(c)] = false;
    return table;
}();
constexpr bool is_token(char c) { return token_characters[octet(c)]; }

constexpr Bytes without_line_end(Bytes line) {
    while (!line.empty() && is_line_break(line.back())) line.remove_suffix(1);
    return line;
}

// The position of the first CR or LF at or after `from`, or `npos`.
std::size_t find_line_break(Bytes bytes, std::size_t from);

// These two ignore case, and NULs in `text`, as some clients do.
bool equals_loosely(Bytes text, std::string_view word);
bool contains_loosely(Bytes text, std::string_view word);

inline constexpr auto known_methods = std::to_array<std::string_view>({"GET",
                                                                       "POST",
                                                                       "HEAD",
                                                                       "PUT",
                                                                       "CONNECT",
                                                                       "OPTIONS",
                                                                       "DELETE",
                                                                       "PATCH",
                                                                       "TRACE",
                                                                       "PROPFIND",
                                                                       "PROPPATCH",
                                                                       "MKCOL",
                                                                       "COPY",
                                                                       "MOVE",
                                                                       "LOCK",
                                                                       "UNLOCK",
                                                                       "CHECKOUT",
                                                                       "UNCHECKOUT",
                                                                       "CHECKIN",
                                                                       "UPDATE",
                                                                       "LABEL",
                                                                       "REPORT",
                                                                       "MKWORKSPACE",
                                                                       "MKACTIVITY",
                                                                       "MERGE",
                                                                       "INVALID",
                                                                       "VERSION-CONTROL",
                                                                       "BASELINE-CONTROL"});

enum class Method : std::uint8_t { get, post, head, put, connect, other_known, unknown };

Method classify_method(Bytes name);
Bytes first_word(Bytes line);

struct Version {
    enum class Number : std::uint8_t { invalid, v0_9, v1_0, v1_1 };
    Number number = Number::invalid;
    bool padded = false;  // with spaces or zeros
};

Version parse_version(Bytes text);

struct RequestLine {
    Bytes indent, method, delimiter;
    Bytes uri, version;  // empty if they are missing
    bool odd_space_in_uri = false;
};

// The URI may hold spaces: the version is the last word.
RequestLine split_request_line(Bytes line);

struct StatusLine {
    Bytes version, status;  // empty if they are missing
    std::optional<Bytes> reason;
};

bool starts_like_status_line(Bytes line);
// `line` includes its end.
StatusLine split_status_line(Bytes line);
// 0 unless it is from 100 to 999.
std::uint16_t parse_status(Bytes text);

struct ContentLength {
    std::optional<std::uint64_t> value;
    bool junk_before = false, junk_after = false;
};

ContentLength parse_content_length(Bytes text);

struct ContentRange {  // RFC 9110, 14.4
    std::optional<std::uint64_t> start, end, size;
};

std::optional<ContentRange> parse_content_range(Bytes text);

}  // namespace hornbill::http
