#include "app/sip/sdp.h"

#include "app/common/secrets.h"
#include "base/text.h"

namespace hornbill::sip::sdp {
namespace {

// Takes off the text all that comes before the next line of this type, not counting the first line.
Bytes take_section(Bytes& text, char type) {
    const std::array start{'\n', type, '='};
    const std::size_t end = text.find(Bytes{start.data(), start.size()});
    const Bytes section = end == Bytes::npos ? text : first(text, end + 1);
    text.remove_prefix(section.size());
    return section;
}

std::optional<Bytes> take_value(Bytes& text, char type) {
    while (const std::optional<Line> line = take_line(text))
        if (line->type == type) return line->value;
    return std::nullopt;
}

void write_first(JsonWriter& json, JsonWriter::Key key, Bytes section, char type) {
    if (const std::optional<Bytes> value = take_value(section, type)) json.text(key, *value);
}

void write_all(JsonWriter& json, JsonWriter::Key key, Bytes section, char type) {
    std::optional<Bytes> value = take_value(section, type);
    if (!value) return;
    json.open_array(key);
    for (; value; value = take_value(section, type)) json.text(*value);
    json.close_array();
}

// Keys for the media (RFC 8866, 5.12; RFC 4568; RFC 4567) and ICE's password (RFC 8839, 5.4) follow
// a colon.
void write_value(JsonWriter& json, Bytes value, bool is_secret) {
    const std::size_t colon = value.find(':');
    if (is_secret && colon != Bytes::npos) {
        write_redacted(json, value, colon + 1, value.size());
    } else {
        json.text(value);
    }
}

bool holds_a_key(Bytes attribute) {
    const Bytes name = cut(attribute, ':').before;
    return name == "crypto" || name == "key-mgmt" || name == "ice-pwd";
}

// What the session and each medium may have.
void write_common(JsonWriter& json, Bytes section, bool shows_keys) {
    write_first(json, "connection_data", section, 'c');
    write_all(json, "bandwidths", section, 'b');
    if (Bytes rest = section; const std::optional<Bytes> key = take_value(rest, 'k')) {
        json.key("encryption_key");
        write_value(json, *key, !shows_keys);
    }
    std::optional<Bytes> attribute = take_value(section, 'a');
    if (!attribute) return;
    json.open_array("attributes");
    for (; attribute; attribute = take_value(section, 'a'))
        write_value(json, *attribute, !shows_keys && holds_a_key(*attribute));
    json.close_array();
}

void write_times(JsonWriter& json, Bytes session) {
    take_section(session, 't');
    if (session.empty()) return;
    json.open_array("time_descriptions");
    while (!session.empty()) {
        const Bytes time = take_section(session, 't');
        json.open();
        write_first(json, "time", time, 't');
        write_first(json, "repeat_time", time, 'r');
        json.close();
    }
    json.close_array();
}

void write_media(JsonWriter& json, Bytes media, bool shows_keys) {
    if (media.empty()) return;
    json.open_array("media_descriptions");
    while (!media.empty()) {
        const Bytes medium = take_section(media, 'm');
        json.open();
        write_first(json, "media", medium, 'm');
        write_first(json, "media_info", medium, 'i');
        write_common(json, medium, shows_keys);
        json.close();
    }
    json.close_array();
}

}  // namespace

std::optional<Line> take_line(Bytes& text) {
    while (!text.empty()) {
        auto [line, rest, found] = cut(text, '\n');
        text = rest;
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (after(line, 1).starts_with('=')) return Line{line[0], after(line, 2)};
    }
    return std::nullopt;
}

bool is_description(Bytes body) { return body.starts_with("v=0\r\n") || body.starts_with("v=0\n"); }

void write(JsonWriter& json, Bytes description, bool shows_keys) {
    const Bytes session = take_section(description, 'm');
    json.open("sdp");
    write_first(json, "origin", session, 'o');
    write_first(json, "session_name", session, 's');
    write_first(json, "session_info", session, 'i');
    write_first(json, "uri", session, 'u');
    write_first(json, "email", session, 'e');
    write_first(json, "phone_number", session, 'p');
    write_times(json, session);
    write_first(json, "timezone", session, 'z');
    write_common(json, session, shows_keys);
    write_media(json, description, shows_keys);
    json.close();
}

}  // namespace hornbill::sip::sdp
