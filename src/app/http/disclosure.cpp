#include "app/http/disclosure.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory_resource>

#include "app/http/syntax.h"

namespace hornbill::http {

namespace {

constexpr Bytes redacted = "[redacted]";

bool is_any_of(Bytes name, std::initializer_list<Bytes> names) {
    return std::ranges::any_of(names, [&](Bytes each) { return equals_nocase(name, each); });
}

// Writes the text with a mark in place of `size` bytes from `start` on.
void write_redacted(JsonWriter& json, Bytes text, std::size_t start, std::size_t size) {
    // Only a long text needs an allocation.
    std::array<std::byte, 1024> space{};
    std::pmr::monotonic_buffer_resource memory{space.data(), space.size()};
    ByteBuffer shown{memory};
    for (const Bytes part : {first(text, start), redacted, after(text, start + size)})
        shown.append(part);
    json.text(shown.view());
}

}  // namespace

std::vector<std::string> read_field_names(const Setting& list) {
    std::vector<std::string> names = list.texts();
    for (std::string& name : names) std::ranges::replace(name, '_', '-');
    return names;
}

bool Disclosure::asks_for(Direction direction, Bytes name) const {
    return all_fields[direction] || std::ranges::any_of(chosen_fields, [&](Bytes chosen) {
               return equals_nocase(name, chosen);
           });
}

void Disclosure::write_url(JsonWriter& json, Bytes url) const {
    // RFC 3986, 3.2.1
    const std::size_t slash = url.find('/');
    const std::size_t start = after(url, slash).starts_with("//") ? slash + 2 : 0;
    Bytes rest = after(url, start);
    const Bytes authority =
        take_while(rest, [](char c) { return c != '/' && c != '?' && c != '#'; });
    const std::size_t colon = authority.find(':'), at = authority.rfind('@');
    if (shows_passwords || at == Bytes::npos || colon > at) {
        json.text(url);
    } else {
        write_redacted(json, url, start + colon + 1, at - colon - 1);
    }
}

void Disclosure::write_value(JsonWriter& json, Direction direction, Bytes name, Bytes value) const {
    const bool hides = !shows_passwords && !asks_for(direction, name);
    if (hides && is_any_of(name, {"cookie", "set-cookie"})) {
        json.text(redacted);
    } else if (hides && is_any_of(name, {"authorization", "proxy-authorization"})) {
        const Halves scheme = cut(value, ' ');
        write_redacted(json, value, scheme.found ? scheme.before.size() + 1 : 0, value.size());
    } else if (hides && is_any_of(name, {":authority", ":path", "host", "referer", "location"})) {
        write_url(json, value);
    } else {
        json.text(value);
    }
}

}  // namespace hornbill::http
