#include "app/http2/protocol.h"

#include "app/common/rows.h"
#include "app/dns/eve.h"
#include "app/http/disclosure.h"
#include "app/http2/eve.h"
#include "app/http2/keywords.h"
#include "app/http2/parser.h"
#include "app/http2/settings.h"
#include "app/http2/stream.h"
#include "base/text.h"

namespace hornbill::http2 {
namespace {

// A server's preface is only a SETTINGS frame (RFC 9113, section 3.4).
Recognition recognise_server(Bytes bytes) {
    constexpr std::uint32_t longest_first_frame = 16384;
    Cursor in{bytes};
    const FrameHeader header = FrameHeader::read(in);
    if (in.overrun()) return bytes.starts_with('\0') ? Recognition::undecided : Recognition::no;
    const bool is_preface = header.type == FrameType::settings && header.flags <= 1 &&
                            header.length <= longest_first_frame &&
                            header.stream_field == header.stream();
    return is_preface ? Recognition::yes : Recognition::no;
}

Recognition recognise(const Sample& sample) {
    constexpr Bytes first_line = first(client_preface, client_preface.find('\n') + 1);
    const bool from_client = sample.direction == Direction::to_server;
    if (starts_with_nocase(sample.bytes, first_line))
        return from_client ? Recognition::yes : Recognition::reversed;
    if (starts_with_nocase(first_line, sample.bytes)) return Recognition::undecided;
    return sample.likely && !from_client ? recognise_server(sample.bytes) : Recognition::no;
}

std::optional<Bytes> request_header(const Transaction& transaction, std::string_view name) {
    std::optional<Bytes> value;
    Stream::of(transaction).sides.to_server.fields.for_each([&](const FieldList::Field& field) {
        if (equals_nocase(field.name, name)) value = field.value;
    });
    return value;
}

constexpr auto doh_record_rows = rows_of_all(http::disclosure_rows, dns::record_rows);

constexpr Protocol plain{
    .name = "http2",
    .also_matches = {"http"},
    .record_type = "http",
    .over_tcp = true,
    .ports = "80",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .files_ready = {stage::client_data, stage::server_data},
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = http::disclosure_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
    .request_header = request_header,
};

}  // namespace

constinit const Protocol protocol = plain;

constinit const Protocol doh2_protocol = [] {
    Protocol doh = plain;
    doh.name = "doh2";
    doh.also_matches = {"http", "http2"};
    doh.carries = "dns";
    doh.ports = {};
    doh.recognise = nullptr;
    doh.record_settings = doh_record_rows;
    doh.make_recorder = make_doh_recorder;
    doh.make_describer = make_doh_describer;
    return doh;
}();

}  // namespace hornbill::http2
