// Session descriptions (RFC 8866): lines such as `o=...` about the session, and then a section for
// each medium, which starts with `m=`. The order within a section is not enforced.
#pragma once

#include <optional>

#include "codec/json.h"

namespace hornbill::sip::sdp {

struct Line {
    char type;
    Bytes value;
};

// Takes the next line off the text, passing over any that has another form.
std::optional<Line> take_line(Bytes& text);

bool is_description(Bytes body);

// Adds the `sdp` object.
void write(JsonWriter& json, Bytes description, bool shows_keys);

}  // namespace hornbill::sip::sdp
