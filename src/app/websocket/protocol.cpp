#include "app/websocket/protocol.h"

#include "app/common/fields.h"
#include "app/common/names.h"
#include "app/websocket/parser.h"
#include "app/websocket/pdu.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::websocket {
namespace {

constexpr auto opcode_names = std::to_array<NamedValue>(
    {{"continuation", 0}, {"text", 1}, {"binary", 2}, {"close", 8}, {"ping", 9}, {"pong", 10}});

// Two reserved bits are all that there is to go by, so it must have been announced.
Recognition recognise(const Sample& sample) {
    constexpr unsigned reserved_flags = 0x30;
    if (!sample.likely) return Recognition::no;
    if (sample.bytes.empty()) return Recognition::undecided;
    return (octet(sample.bytes.front()) & reserved_flags) == 0 ? Recognition::yes : Recognition::no;
}

// A comparison, or a list such as `fin,!comp`.
TransactionTest compile_flags(std::string_view argument) {
    const std::size_t start = argument.find_first_not_of("! ");
    if (start == std::string_view::npos || !is_letter(argument[start]))
        return compare_field<&Pdu::flags, UINT8_MAX>(argument);
    unsigned tested = 0;
    unsigned wanted = 0;
    for (std::string_view name : split(argument, ',')) {
        const bool negated = consume(name, "!");
        if (name != "fin" && name != "comp")
            throw Error{"'{}' is neither 'fin' nor 'comp'", printable(name)};
        const unsigned flag = name == "fin" ? final_flag : compressed_flag;
        if ((tested & flag) != 0) throw Error{"'{}' is named twice", name};
        tested |= flag;
        if (!negated) wanted |= flag;
    }
    return [tested, wanted](const Transaction& transaction, Direction, Witness seen) {
        const unsigned flags = static_cast<const Pdu&>(transaction).flags;
        seen.tell("{}fin,{}comp", (flags & final_flag) != 0 ? "" : "!",
                  (flags & compressed_flag) != 0 ? "" : "!");
        return (flags & tested) == wanted;
    };
}

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"websocket.payload", "The payload, unmasked; in a message's last frame, all of it, inflated",
     in_any_message, read_field<&Pdu::payload>},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"websocket.flags", "The four flags, as a number or a list such as fin,!comp", in_any_message,
     compile_flags},
    {"websocket.mask", "The masking key", in_any_message, compare_field<&Pdu::mask, UINT32_MAX>},
    {"websocket.opcode", "The opcode, as a number or a name such as ping", in_any_message,
     compare_field<&Pdu::opcode, UINT8_MAX, opcode_names>},
});

void write_pdu(JsonWriter& json, const Transaction& transaction, bool printable, bool base64) {
    const auto& pdu = static_cast<const Pdu&>(transaction);
    json.open("websocket");
    json.flag("fin", pdu.is_final());
    if (pdu.mask) json.number("mask", *pdu.mask);
    write_name(json, "opcode", opcode_names, pdu.opcode, "unknown-");
    if (printable) json.text("payload_printable", pdu.payload.view());
    if (base64) json.base64("payload_base64", pdu.payload.view());
    json.close();
}

class PduRecorder final : public Recorder {
public:
    void write(const Transaction& transaction, RecordSink& sink) const override {
        write_pdu(sink.begin(sink.packet_direction()), transaction, false, false);
        sink.end();
    }
};

std::unique_ptr<Recorder> make_recorder(const Setting& /*options*/) {
    return std::make_unique<PduRecorder>();
}

Describer make_describer(const Setting& alert_options) {
    return [printable = alert_options["websocket-payload-printable"].boolean(false),
            base64 = alert_options["websocket-payload"].boolean(false)](
               JsonWriter& json, const Transaction& transaction) {
        write_pdu(json, transaction, printable, base64);
    };
}

}  // namespace

constinit const Protocol protocol{
    .name = "websocket",
    .over_tcp = true,
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .limits = limit_rows,
    .settings = setting_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::websocket
