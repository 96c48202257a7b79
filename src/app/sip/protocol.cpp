#include "app/sip/protocol.h"

#include "app/common/plain_recorder.h"
#include "app/sip/message.h"
#include "app/sip/parser.h"
#include "app/sip/sdp.h"

namespace hornbill::sip {
namespace {

template <Bytes StartLine::* part>
std::optional<Bytes> read_start(const Transaction& transaction, const BufferRequest& /*request*/) {
    const Bytes value = as_message(transaction).start.*part;
    return value.empty() ? std::nullopt : std::optional{value};
}

template <Field::Part part, char letter>
std::optional<Bytes> read(const Transaction& transaction, const BufferRequest& request) {
    return as_message(transaction).find({part, letter}, request.index);
}

using enum Field::Part;
constexpr auto several = StickyBuffer::Shape::multiple;
constexpr Readiness in_requests = in_request(message_complete);
constexpr Readiness in_responses = in_response(message_complete);

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"sip.request_line", "The first line of a request", in_requests, read_start<&StartLine::text>},
    {"sip.method", "The method of a request", in_requests, read_start<&StartLine::method>},
    {"sip.uri", "The URI of a request", in_requests, read_start<&StartLine::uri>},
    {"sip.response_line", "The first line of a response", in_responses,
     read_start<&StartLine::text>},
    {"sip.stat_code", "The status code of a response", in_responses, read_start<&StartLine::code>},
    {"sip.stat_msg", "The reason phrase of a response", in_responses,
     read_start<&StartLine::reason>},
    {"sip.protocol", "The version, such as SIP/2.0", in_any_message,
     read_start<&StartLine::version>},
    {"sip.from", "Each From header", in_any_message, read<header, 'f'>, several},
    {"sip.to", "Each To header", in_any_message, read<header, 't'>, several},
    {"sip.via", "Each Via header", in_any_message, read<header, 'v'>, several},
    {"sip.user_agent", "Each User-Agent header", in_any_message, read<header, user_agent_letter>,
     several},
    {"sip.content_type", "Each Content-Type header", in_any_message, read<header, 'c'>, several},
    {"sip.content_length", "Each Content-Length header", in_any_message, read<header, 'l'>,
     several},
    {"sdp.origin", "The session's o= line", in_any_message, read<session, 'o'>},
    {"sdp.session_name", "The session's s= line", in_any_message, read<session, 's'>},
    {"sdp.session_info", "The session's i= line", in_any_message, read<session, 'i'>},
    {"sdp.uri", "The session's u= line", in_any_message, read<session, 'u'>},
    {"sdp.email", "The session's e= line", in_any_message, read<session, 'e'>},
    {"sdp.phone_number", "The session's p= line", in_any_message, read<session, 'p'>},
    {"sdp.connection_data", "The session's c= line", in_any_message, read<session, 'c'>},
    {"sdp.bandwidth", "Each b= line of the session", in_any_message, read<session, 'b'>, several},
    {"sdp.time", "Each t= line of the session", in_any_message, read<session, 't'>, several},
    {"sdp.repeat_time", "Each r= line of the session", in_any_message, read<session, 'r'>, several},
    {"sdp.timezone", "The session's z= line", in_any_message, read<session, 'z'>},
    {"sdp.encryption_key", "The session's k= line", in_any_message, read<session, 'k'>},
    {"sdp.attribute", "Each a= line of the session", in_any_message, read<session, 'a'>, several},
    {"sdp.media.media", "Each medium's m= line", in_any_message, read<medium, 'm'>, several},
    {"sdp.media.media_info", "Each medium's i= line", in_any_message, read<medium, 'i'>, several},
    {"sdp.media.connection_data", "Each medium's c= line", in_any_message, read<medium, 'c'>,
     several},
    {"sdp.media.encryption_key", "Each medium's k= line", in_any_message, read<medium, 'k'>,
     several},
});

// A URI may have a password, as in sip:user:password@host (RFC 3261, section 19.1.1).
void write_with_uri(JsonWriter& json, Bytes key, Bytes text, bool shows_passwords) {
    const std::size_t colon = text.find(':', text.find(':') + 1), at = text.rfind('@');
    json.key(key);
    if (shows_passwords || at == Bytes::npos || colon > at) {
        json.text(text);
    } else {
        write_redacted(json, text, colon + 1, at - colon - 1);
    }
}

template <bool shows_passwords>
void write_message(JsonWriter& json, const Transaction& transaction) {
    const Message& message = as_message(transaction);
    const StartLine& start = message.start;
    json.open("sip");
    if (message.only_direction == Direction::to_server) {
        json.text("method", start.method);
        write_with_uri(json, "uri", start.uri, shows_passwords);
        json.text("version", start.version);
        write_with_uri(json, "request_line", start.text, shows_passwords);
    } else {
        json.text("version", start.version);
        json.text("code", start.code);
        json.text("reason", start.reason);
        json.text("response_line", start.text);
    }
    if (!message.description.empty()) sdp::write(json, message.description, shows_passwords);
    json.close();
}

}  // namespace

constinit const Protocol protocol{
    .name = "sip",
    .over_tcp = true,
    .over_udp = true,
    .usual_port = 5060,
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .limits = limit_rows,
    .record_settings = password_rows,
    .configure = configure,
    .make_recorder = make_discreet_recorder<write_message<true>, write_message<false>>,
    .make_describer = make_plain_describer<write_message<false>>,
};

}  // namespace hornbill::sip
