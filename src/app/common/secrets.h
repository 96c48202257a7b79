// Passwords are logged only with `passwords: yes` under their EVE type, and never in alerts.
#pragma once

#include "base/text.h"
#include "codec/json.h"
#include "config/row.h"

namespace hornbill {

struct Discretion {
    bool shows_passwords = false;
};

inline constexpr auto password_rows = table_of<Discretion>({
    {"passwords", as::flag<&Discretion::shows_passwords>, "no",
     "Log passwords and other credentials"},
});

inline bool wants_passwords(const Setting& options) {
    return password_rows.read(options).shows_passwords;
}

inline constexpr Bytes redacted = "[redacted]";

// Writes the text with that mark in place of `size` bytes from `start` on.
void write_redacted(JsonWriter& json, Bytes text, std::size_t start, std::size_t size);

// Whether a server's reply quotes a secret, as in `500 'PASS sesame': not understood`.
constexpr bool quotes(std::string_view reply, std::string_view secret) {
    const auto is_in_word = [&](std::size_t at) {
        return at < reply.size() && (is_letter(reply[at]) || is_digit(reply[at]));
    };
    if (secret.empty()) return false;
    for (std::size_t at = reply.find(secret); at != std::string_view::npos;
         at = reply.find(secret, at + secret.size()))
        if ((at == 0 || !is_in_word(at - 1)) && !is_in_word(at + secret.size())) return true;
    return false;
}

}  // namespace hornbill
