#include "app/http/disclosure.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "app/common/secrets.h"
#include "app/http/syntax.h"

namespace hornbill::http {

namespace {

bool is_any_of(Bytes name, std::initializer_list<Bytes> names) {
    return std::ranges::any_of(names, [&](Bytes each) { return equals_nocase(name, each); });
}

// Services name their own fields, such as X-Api-Key and X-Amz-Security-Token.
bool names_a_secret(Bytes name) {
    const auto words = std::to_array<Bytes>({"token", "api-key", "apikey", "secret", "password"});
    return is_any_of(name, {"cookie", "set-cookie"}) || std::ranges::any_of(words, [&](Bytes word) {
               return equals_nocase(last(name, word.size()), word);
           });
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

std::optional<Bytes> Disclosure::secret_in(Bytes url) const {
    // RFC 3986, 3.2.1
    const std::size_t slash = url.find('/');
    const std::size_t start = after(url, slash).starts_with("//") ? slash + 2 : 0;
    Bytes rest = after(url, start);
    const Bytes authority =
        take_while(rest, [](char c) { return c != '/' && c != '?' && c != '#'; });
    const std::size_t colon = authority.find(':'), at = authority.rfind('@');
    if (shows_passwords || at == Bytes::npos || colon > at) return std::nullopt;
    return url.substr(start + colon + 1, at - colon - 1);
}

void Disclosure::write_url(JsonWriter& json, Bytes url) const {
    if (const std::optional<Bytes> secret = secret_in(url)) {
        write_redacted(json, url, static_cast<std::size_t>(secret->data() - url.data()),
                       secret->size());
    } else {
        json.text(url);
    }
}

void Disclosure::write_value(JsonWriter& json, Direction direction, Bytes name, Bytes value) const {
    const bool hides = !shows_passwords && !asks_for(direction, name);
    if (hides && names_a_secret(name)) {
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
