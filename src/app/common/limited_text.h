#pragma once

#include <fmt/core.h>

#include <array>

#include "codec/json.h"

namespace hornbill {

// Writes a bare string of at most `limit` bytes of `text`, and in it how many more there were.
inline void write_limited(JsonWriter& json, Bytes text, std::size_t limit) {
    if (text.size() <= limit) {
        json.text(text);
        return;
    }
    // A UTF-8 character is kept whole: up to three bytes of the form 10xxxxxx continue it.
    std::size_t kept = limit;
    while (kept > 0 && kept + 3 > limit && (octet(text[kept]) & 0xc0U) == 0x80) --kept;
    json.text(first(text, kept));

    const std::size_t more = text.size() - limit;
    std::array<char, 64> note{};
    const auto written = fmt::format_to_n(
        note.data(), note.size(), "[truncated {} additional byte{}]\"", more, more == 1 ? "" : "s");
    json.rewind(json.mark() - Bytes{"\","}.size());
    json.raw({note.data(), written.size});
}

inline void write_limited(JsonWriter& json, Bytes key, Bytes text, std::size_t limit) {
    json.key(key);
    write_limited(json, text, limit);
}

}  // namespace hornbill
