#include "app/http/uri.h"

#include <algorithm>
#include <bit>

#include "app/http/best_fit.h"
#include "app/http/syntax.h"

namespace hornbill::http {

namespace {

constexpr bool is_in_authority(char c) { return c != '/' && c != '?' && c != '#'; }

// Overwrites the tail of a buffer with bytes that are made from it, and no more than were read.
class Rewriter {
public:
    Rewriter(ByteBuffer& text, std::size_t start)
        : unread{after(text.view(), start)}, text_{text}, start_{start}, end_{start} {}
    Rewriter(const Rewriter&) = delete;
    Rewriter& operator=(const Rewriter&) = delete;
    ~Rewriter() { text_.truncate(end_); }

    char take() {
        const char byte = unread.front();
        unread.remove_prefix(1);
        return byte;
    }
    void put(char byte) { text_.writable()[end_++] = byte; }
    Bytes written() const { return after(first(text_.view(), end_), start_); }
    void keep_only(std::size_t size) { end_ = start_ + size; }

    Bytes unread;

private:
    ByteBuffer& text_;
    std::size_t start_, end_;
};

// What arithmetic without a range check makes of a digit, which need not be hexadecimal.
constexpr unsigned unchecked_digit(char c) {
    return octet(c) >= 'A' ? (octet(c) & 0xdfU) - 'A' + 10 : octet(c) - unsigned{'0'};
}

struct Escape {
    std::optional<char> byte;  // none if the percent sign is dropped
    std::size_t size = 0;      // after the percent sign
};

// `text` follows a percent sign.
Escape read_escape(Bytes text, const UriSettings& settings) {
    using enum UriSettings::BadEscape;
    const bool wide = starts_with_nocase(text, "u");
    if (wide && !settings.decode_u_escapes) return {'%'};

    const std::size_t size = wide ? 5 : 2;
    const Bytes digits = after(first(text, size), wide ? 1 : 0);
    const bool valid = std::ranges::all_of(digits, [](char c) { return hex_value(c).has_value(); });
    if (text.size() < size || !(valid || settings.bad_escape == decode))
        return settings.bad_escape == remove_percent ? Escape{} : Escape{'%'};

    char32_t character = 0;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        const unsigned byte = (unchecked_digit(digits[at]) * 16) + unchecked_digit(digits[at + 1]);
        character = character << 8U | (byte & 0xffU);
    }
    return {best_fit(character, settings.replacement), size};
}

void decode_path_escapes(Rewriter path, const UriSettings& settings) {
    const auto separates = [&](char c) {
        return c == '/' || (c == '\\' && settings.backslash_separates);
    };
    while (!path.unread.empty()) {
        char byte = path.take();
        if (byte == '\0' && settings.raw_nul_ends) return;
        if (byte == '%') {
            const Escape escape = read_escape(path.unread, settings);
            if (!escape.byte) continue;
            if (escape.byte == '\0' && settings.escaped_nul_ends) return;
            if (escape.size != 2 || settings.decode_separators || !separates(*escape.byte)) {
                byte = *escape.byte;
                path.unread.remove_prefix(escape.size);
            }
        }
        if (separates(byte)) byte = '/';
        if (byte == '/' && settings.compress_separators && path.written().ends_with('/')) continue;
        path.put(settings.lowercase ? to_lower(byte) : byte);
    }
}

// Overlong forms count, since that is how `/` and `.` are hidden from filters.
void decode_utf8(Rewriter path, char replacement) {
    while (!path.unread.empty()) {
        const char lead = path.take();
        const auto size = static_cast<unsigned>(std::countl_one(octet(lead)));
        if (size < 2 || octet(lead) > 0xf4) {
            path.put(size == 0 ? lead : replacement);
            continue;
        }
        char32_t character = octet(lead) & (0x7fU >> size);
        unsigned read = 1;
        for (; read < size && !path.unread.empty() && octet(path.unread.front()) >> 6U == 2; ++read)
            character = character << 6U | (octet(path.take()) & 0x3fU);
        if (read == size) {
            path.put(best_fit(character, replacement));
        } else if (!path.unread.empty()) {
            path.put(replacement);
        } else {
            while (--read > 0) path.put(replacement);
        }
    }
}

// RFC 3986, 5.2.4, except that as in Suricata a final dot segment leaves no slash behind.
void remove_dot_segments(Rewriter path) {
    while (consume(path.unread, "./") || consume(path.unread, "../")) {
    }
    while (!path.unread.empty()) {
        const Bytes segment = first(path.unread, path.unread.find('/', 1));
        path.unread.remove_prefix(segment.size());
        const Bytes name = after(segment, segment.starts_with('/') ? 1 : 0);
        if (name != "." && name != "..") {
            for (const char c : segment) path.put(c);
            continue;
        }
        if (name == "..") {
            const std::size_t parent = path.written().rfind('/');
            path.keep_only(parent == Bytes::npos ? 0 : parent);
        }
        if (path.unread == "/") return;
    }
}

}  // namespace

std::optional<std::uint16_t> Authority::port_number() const {
    const auto number = parse_integer<std::uint16_t>(port.value_or(""));
    return number == 0 ? std::nullopt : number;
}

std::optional<Authority> take_authority(Bytes& text) {
    Bytes rest = text;
    consume(rest, "//");
    Bytes authority = take_while(rest, is_in_authority);
    take_while(authority, is_blank);
    const std::size_t bracket = authority.starts_with('[') ? authority.find(']') : 0;
    const std::size_t colon = authority.find(':', bracket);
    Authority parts{.host = trim(first(authority, colon))};
    if (parts.host.empty()) return std::nullopt;
    if (colon != Bytes::npos) parts.port = cut(trim(after(authority, colon + 1)), ' ').before;
    text = rest;
    return parts;
}

bool is_valid_host(Bytes host) {
    if (host.empty() || host.size() > 255) return false;
    if (host.starts_with('[') && host.ends_with(']')) {
        const auto address = parse_address(host.substr(1, host.size() - 2));
        return address && address->version == 6;
    }
    std::size_t label_size = 0;
    for (const char c : host) {
        if (c == '.' && label_size == 0) return false;
        label_size = c == '.' ? 0 : label_size + 1;
        if (label_size > 63 || !(is_letter(c) || is_digit(c) || c == '.' || c == '-' || c == '_'))
            return false;
    }
    return true;
}

UriParts split_uri(Bytes uri) {
    UriParts parts;
    if (const Halves scheme = uri.starts_with('/') ? Halves{} : cut(uri, ':'); scheme.found) {
        parts.scheme = scheme.before;
        uri = scheme.after;
        if (Bytes rest = uri; consume(rest, "//")) {
            // As for browsers, it is the last that ends the credentials.
            const Bytes authority = take_while(rest, is_in_authority);
            if (const std::size_t at = authority.rfind('@'); at != Bytes::npos) {
                parts.credentials = first(authority, at);
                uri = after(uri, at + 3);
            }
        }
        parts.authority = take_authority(uri);
    }
    const Halves fragment = cut(uri, '#');
    const Halves query = cut(fragment.before, '?');
    parts.path = query.before;
    if (query.found) parts.query = query.after;
    if (fragment.found) parts.fragment = fragment.after;
    return parts;
}

bool is_normal_already(Bytes uri, const UriSettings& settings) {
    if (!uri.starts_with('/') || settings.lowercase || settings.plus_is_space) return false;
    if (uri.find('%') != Bytes::npos || uri.find('\0') != Bytes::npos) return false;
    const Bytes path = cut(uri, '?').before;
    char previous = '\0';
    for (const char c : path) {
        if (c == '\\' || c == '#' || octet(c) >= 0x80) return false;
        if (previous == '/' && (c == '/' || c == '.')) return false;
        previous = c;
    }
    return true;
}

bool decode_escapes(ByteBuffer& text, std::size_t start, const UriSettings& settings) {
    Rewriter part{text, start};
    const std::size_t size = part.unread.size();
    while (!part.unread.empty()) {
        const char byte = part.take();
        if (byte == '\0' && settings.raw_nul_ends) break;
        if (byte != '%') {
            part.put(byte == '+' && settings.plus_is_space ? ' ' : byte);
            continue;
        }
        const Escape escape = read_escape(part.unread, settings);
        if (escape.byte == '\0' && settings.escaped_nul_ends) break;
        part.unread.remove_prefix(escape.size);
        if (escape.byte) part.put(*escape.byte);
    }
    return part.written().size() < size;
}

void normalise_path(ByteBuffer& text, std::size_t start, const UriSettings& settings) {
    decode_path_escapes({text, start}, settings);
    if (settings.utf8_to_best_fit) decode_utf8({text, start}, settings.replacement);
    remove_dot_segments({text, start});
}

void make_lowercase(ByteBuffer& text, std::size_t start) {
    for (char& c : text.writable().subspan(start)) c = to_lower(c);
}

}  // namespace hornbill::http
