#include "rules/indicators/indicator.h"

#include <idn2.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/prefix.h"
#include "base/text.h"
#include "rules/indicators/spelling.h"
#include "rules/indicators/url.h"

namespace hornbill::ioc {
namespace {

// Reports list files beside their domains. None of these is a top-level domain.
constexpr auto file_extensions = std::to_array<std::string_view>(
    {"7z",   "apk", "asp",  "aspx", "bat", "bin", "cmd",  "csv",  "dat", "dll", "doc", "docm",
     "docx", "elf", "exe",  "gif",  "gz",  "hta", "htm",  "html", "img", "ini", "iso", "jar",
     "jpg",  "js",  "json", "lnk",  "log", "msi", "pdf",  "php",  "png", "ps1", "rar", "rtf",
     "scr",  "sys", "tmp",  "txt",  "vbs", "xls", "xlsm", "xlsx", "xml"});
static_assert(std::ranges::is_sorted(file_extensions));

bool is_hex(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return hex_value(c).has_value(); });
}

bool is_in_name(char c) { return is_lower(c) || is_digit(c) || c == '-' || c == '_'; }

// UTS #46, as browsers apply it.
bool encode_unicode_name(std::string& name) {
    char* encoded = nullptr;
    if (idn2_to_ascii_8z(name.c_str(), &encoded, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) != IDN2_OK)
        return false;
    const std::unique_ptr<char, decltype(&idn2_free)> owner{encoded, idn2_free};
    name = encoded;
    return true;
}

// One label alone would be any word, so it takes a wildcard to say that it is a domain.
bool read_name(std::string_view host, std::string& name) {
    const bool has_wildcard = consume(host, "*.") || consume(host, ".");
    name.clear();
    append_host(name, host);
    if (!std::ranges::all_of(name, is_printable) && !encode_unicode_name(name)) return false;
    Halves labels{{}, name, true};
    while (labels.found) {
        labels = cut(labels.after, '.');
        if (labels.before.empty() || !std::ranges::all_of(labels.before, is_in_name)) return false;
    }
    const std::string_view top = labels.before;
    return name.size() <= longest_name && (has_wildcard || top.size() < name.size()) &&
           top.size() > 1 && is_lower(top.front()) &&
           !std::ranges::binary_search(file_extensions, top);
}

bool read_digest(std::string_view word, Indicator& out) {
    if (word.size() < 32 || cut(word, '.').found) return false;
    std::string& key = out.key;
    key.clear();
    const bool has_colons = word.size() > 39 && word[2] == ':';  // longer than an IPv6 address
    for (const char c : word)
        if (c != ':' || !has_colons) key += to_lower(c);
    const std::string_view text = key;
    if (text.size() == 36 && text[10] == '_' && text[23] == '_') {
        out.kind = Kind::ja4;
        return (text[0] == 't' || text[0] == 'q' || text[0] == 'd') &&
               is_hex(text.substr(11, 12)) && is_hex(text.substr(24));
    }
    switch (text.size()) {
        case 32: out.kind = Kind::md5; break;
        case 40: out.kind = Kind::sha1; break;
        case 64: out.kind = Kind::sha256; break;
        default: return false;
    }
    return is_hex(text);
}

// An address, a network, `192.0.2.1-192.0.2.9` or `192.0.2.1-9`.
bool read_addresses(std::string_view word, Indicator& out) {
    if (!is_digit(word.back()) && !cut(word, ':').found) return false;
    const auto [start, end, is_range] = cut(word, '-');
    const std::optional<Prefix> prefix = parse_prefix(trim(start));
    if (!prefix) return false;
    out.first = prefix->first;
    out.last = prefix->last();
    if (is_range) {
        std::optional<Address> highest = parse_address(trim(end));
        if (const auto part = parse_integer<std::uint8_t>(end); part && out.first.version == 4)
            highest = Address{4, 0, out.first.with_low_bits(8, false).low | *part};
        if (!highest || highest->version != out.first.version || *highest < out.last) return false;
        out.last = *highest;
    }
    out.kind = out.first == out.last ? Kind::address : Kind::network;
    return true;
}

// A URL without a path stands for its host.
bool read_place(std::string_view word, Indicator& out) {
    const Url url{word};
    const std::optional<Address> address = address_of_host(url.host);
    const auto port = parse_integer<std::uint16_t>(url.port);
    if (!url.port.empty() && !port) return false;
    if (address) {
        out.key.clear();
        append_host(out.key, url.host);
    } else if (!read_name(url.host, out.key)) {
        return false;
    }
    const bool has_path = url.target.size() > 1;
    const bool is_mailbox = !url.user.empty() && url.scheme.empty() && !has_path;
    out.was_link = !url.scheme.empty() || has_path || is_mailbox;
    if (has_path) {
        out.kind = Kind::url;
        append_target(out.key, url.target);
        const bool is_bad_network = address && url.scheme.empty() && !port &&
                                    url.target.find_first_not_of("/.0123456789") == Bytes::npos;
        return !is_bad_network;
    }
    if (is_mailbox) {
        out.kind = Kind::mailbox;
        std::string_view user = url.user;
        if (starts_with_nocase(user, "mailto:")) user = cut(user, ':').after;
        out.key.insert(0, lowercase(user) + '@');
        return std::ranges::all_of(user, [](char c) {
            return is_in_name(to_lower(c)) || c == '.' || c == '+' || c == '=' || c == '\'';
        });
    }
    out.kind = address ? Kind::address : Kind::domain;
    if (!address) return true;
    out.first = out.last = *address;
    out.port = port.value_or(0);
    if (port) out.key.append(":").append(url.port);
    return true;
}

}  // namespace

std::string_view name_of(Kind kind) {
    constexpr std::array<std::string_view, kind_count> names{
        "address", "network", "domain", "url", "mailbox", "md5", "sha1", "sha256", "ja3", "ja4"};
    return names[static_cast<std::size_t>(kind)];
}

bool Indicator::read(std::string_view word) {
    if (word.size() > longest) return false;
    was_defanged = refang(word, text);
    was_link = false;
    port = 0;
    word = strip_punctuation(text);
    if (word.empty()) return false;
    if (read_addresses(word, *this)) {
        key = word;
    } else if (!read_digest(word, *this) && !read_place(word, *this)) {
        return false;
    }
    if (kind != Kind::url) {
        text = key;
    } else if (word.size() < text.size()) {
        text = std::string{word};
    }
    return true;
}

bool Indicator::read_port(std::string_view word) {
    const auto number = parse_integer<std::uint16_t>(word);
    if (!number || kind != Kind::address || port != 0) return false;
    port = *number;
    if (first.version == 6 && !text.starts_with('[')) text = '[' + text + ']';
    text.append(":").append(word);
    return true;
}

}  // namespace hornbill::ioc
