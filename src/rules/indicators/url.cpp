#include "rules/indicators/url.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/text.h"

namespace hornbill::ioc {
namespace {

template <typename Test>
std::string_view take_while(std::string_view& text, Test holds) {
    const std::string_view run{text.begin(), std::ranges::find_if_not(text, holds)};
    text.remove_prefix(run.size());
    return run;
}

}  // namespace

Url::Url(std::string_view text) {
    text = cut(text, '#').before;
    std::string_view rest = text;
    const auto name = take_while(rest, [](char c) { return is_letter(c) || is_digit(c); });
    if (consume(rest, "://") || (name.empty() && consume(rest, "//"))) {
        scheme = name;
        text = rest;
    }
    host = take_while(text, [](char c) { return c != '/' && c != '?'; });
    target = text;
    if (const std::size_t at = host.rfind('@'); at != Bytes::npos) {
        user = first(host, at);
        host = after(host, at + 1);
    }
    const std::size_t colon = host.rfind(':');
    if (colon == Bytes::npos || colon == 0) return;
    if (host[colon - 1] != ']' && host.find(':') != colon) return;  // it is one of IPv6's
    port = after(host, colon + 1);
    host = first(host, colon);
}

std::optional<Address> address_of_host(std::string_view host) {
    if (host.ends_with(']') && consume(host, "[")) host.remove_suffix(1);
    const bool may_be = !host.empty() && (is_digit(host.back()) || cut(host, ':').found);
    return may_be ? parse_address(host) : std::nullopt;
}

void append_host(std::string& out, std::string_view host) {
    while (host.ends_with('.')) host.remove_suffix(1);
    for (const char c : host) out += to_lower(c);
}

void append_target(std::string& out, std::string_view target) {
    target = first(target, target.find_last_not_of(".,;:!?)") + 1);
    if (!target.starts_with('/')) out += '/';
    while (!target.empty()) {
        const auto escaped = target.front() == '%' && target.size() >= 3
                                 ? parse_integer<std::uint8_t>(target.substr(1, 2), 16)
                                 : std::nullopt;
        out += to_lower(escaped ? static_cast<char>(*escaped) : target.front());
        // A link in HTML has its ampersands so.
        if (!consume(target, "&amp;")) target.remove_prefix(escaped ? 3 : 1);
    }
}

}  // namespace hornbill::ioc
