#include "app/sip/sdp.h"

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

// What the session and each medium may have.
void write_common(JsonWriter& json, Bytes section) {
    write_first(json, "connection_data", section, 'c');
    write_all(json, "bandwidths", section, 'b');
    write_first(json, "encryption_key", section, 'k');
    write_all(json, "attributes", section, 'a');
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

void write_media(JsonWriter& json, Bytes media) {
    if (media.empty()) return;
    json.open_array("media_descriptions");
    while (!media.empty()) {
        const Bytes medium = take_section(media, 'm');
        json.open();
        write_first(json, "media", medium, 'm');
        write_first(json, "media_info", medium, 'i');
        write_common(json, medium);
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

void write(JsonWriter& json, Bytes description) {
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
    write_common(json, session);
    write_media(json, description);
    json.close();
}

}  // namespace hornbill::sip::sdp
