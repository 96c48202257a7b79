#include "app/rfb/protocol.h"

#include "app/common/fields.h"
#include "app/common/names.h"
#include "app/common/openings.h"
#include "app/common/plain_recorder.h"
#include "app/rfb/handshake.h"
#include "app/rfb/parser.h"

namespace hornbill::rfb {
namespace {

Recognition recognise(const Sample& sample) {
    const Recognition opening = opens_with(sample.bytes, {"RFB "});
    if (opening != Recognition::yes) return opening;
    if (sample.bytes.size() < version_size) return Recognition::undecided;
    return read_version(first(sample.bytes, version_size)) ? Recognition::yes : Recognition::no;
}

constexpr auto result_names =
    std::to_array<NamedValue>({{"OK", 0}, {"FAIL", 1}, {"TOOMANY", 2}, {"UNKNOWN", 3}});

// Rules do not wait for the end of the handshake, which a refusal never reaches.
constexpr auto buffers = std::to_array<StickyBuffer>({
    {"rfb.name", "The name of the desktop", in_response(0), read_field<&Handshake::desktop_name>},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"rfb.sectype", "The type of security that was chosen", in_request(0),
     compare_field<&Handshake::security, UINT32_MAX>},
    {"rfb.secresult", "The result of authentication: ok, fail, toomany or unknown", in_response(0),
     compare_field<&Handshake::security_result, UINT32_MAX, result_names>},
});

void write_version(JsonWriter& json, JsonWriter::Key key, Bytes version) {
    if (version.empty()) return;
    json.open(key);
    json.text("major", first(version, 3));
    json.text("minor", last(version, 3));
    json.close();
}

void write_authentication(JsonWriter& json, const Handshake& handshake, bool with_response) {
    json.open("authentication");
    if (handshake.security)
        json.number("security_type", static_cast<std::uint32_t>(*handshake.security));
    if (handshake.security == Security::vnc) {
        json.open("vnc");
        if (!handshake.challenge.empty()) json.hex("challenge", handshake.challenge.view());
        if (with_response && !handshake.response.empty())
            json.hex("response", handshake.response.view());
        json.close();
    }
    if (handshake.security_result)
        write_name(json, "security_result", result_names, *handshake.security_result, "UNKNOWN (",
                   ")");
    json.close();
}

void write_framebuffer(JsonWriter& json, const Framebuffer& framebuffer, Bytes name) {
    const PixelFormat& format = framebuffer.format;
    json.open("framebuffer");
    json.number("width", framebuffer.width);
    json.number("height", framebuffer.height);
    json.text("name", name);
    json.open("pixel_format");
    json.number("bits_per_pixel", format.bits_per_pixel);
    json.number("depth", format.depth);
    json.flag("big_endian", format.big_endian != 0);
    json.flag("true_color", format.true_colour != 0);
    json.number("red_max", format.red_max);
    json.number("green_max", format.green_max);
    json.number("blue_max", format.blue_max);
    json.number("red_shift", format.red_shift);
    json.number("green_shift", format.green_shift);
    json.number("blue_shift", format.blue_shift);
    json.close();
    json.close();
}

// The response is made from the password, so alerts, which travel further, are without it.
template <bool with_response>
void write_handshake(JsonWriter& json, const Transaction& transaction) {
    const auto& handshake = static_cast<const Handshake&>(transaction);
    json.open("rfb");
    write_version(json, "server_protocol_version", handshake.versions.to_client.view());
    write_version(json, "client_protocol_version", handshake.versions.to_server.view());
    write_authentication(json, handshake, with_response);
    if (handshake.failure_reason)
        json.text("server_security_failure_reason", handshake.failure_reason->view());
    if (handshake.shared) json.flag("screen_shared", *handshake.shared);
    if (handshake.framebuffer)
        write_framebuffer(json, *handshake.framebuffer,
                          handshake.desktop_name ? handshake.desktop_name->view() : "");
    json.close();
}

}  // namespace

constinit const Protocol protocol{
    .name = "rfb",
    .over_tcp = true,
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .limits = limit_rows,
    .configure = configure,
    .make_recorder = make_plain_recorder<write_handshake<true>>,
    .make_describer = make_plain_describer<write_handshake<false>>,
};

}  // namespace hornbill::rfb
