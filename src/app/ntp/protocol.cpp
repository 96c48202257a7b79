#include "app/ntp/protocol.h"

#include "app/common/blame.h"
#include "app/common/fields.h"
#include "app/common/message.h"
#include "app/common/plain_recorder.h"
#include "base/cursor.h"

namespace hornbill::ntp {
namespace {

// Suricata knows the first of these, and never raises it either.
constexpr auto event_names =
    std::to_array<std::string_view>({"unsolicited_response", "malformed_data"});
using Event = Named<event_names>;

// RFC 5905, section 7.3.
constexpr std::size_t header_size = 48;

unsigned version_in(unsigned first_byte) { return first_byte >> 3U & 7U; }

// In version 4, whatever follows the header comes in words (RFC 7822).
bool is_message(Bytes datagram) {
    const unsigned version = version_in(Cursor{datagram}.u8());
    return datagram.size() >= header_size &&
           (version == 3 || (version == 4 && datagram.size() % 4 == 0));
}

struct Message final : LoneMessage {
    Message(Memory& memory, Direction direction, Bytes datagram) : LoneMessage{memory, direction} {
        Cursor in{datagram};
        const unsigned first_byte = in.u8();
        version = version_in(first_byte);
        mode = first_byte & 7U;
        stratum = in.u8();
        in.skip(10);  // poll, precision, root delay and root dispersion
        in.take(reference.size()).copy(reference.data(), reference.size());
    }

    Bytes reference_id() const { return {reference.data(), reference.size()}; }

    unsigned version = 0, mode = 0, stratum = 0;
    std::array<char, 4> reference{};
};

class MessageParser final : public Parser {
public:
    bool is_blank() const override { return true; }

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (!is_message(bytes)) {
            blame_newest(conversation, Event{"malformed_data"});
            return Parsed::failure();
        }
        conversation.open<Message>(direction, bytes);
        return {.used = bytes.size()};
    }
};

Recognition recognise(const Sample& sample) {
    return sample.likely && is_message(sample.bytes) ? Recognition::yes : Recognition::no;
}

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection&) -> Owned<Parser> {
        return make_owned<MessageParser>(memory);
    };
}

void describe(JsonWriter& json, const Transaction& transaction) {
    const auto& message = static_cast<const Message&>(transaction);
    json.open("ntp");
    json.number("version", message.version);
    json.number("mode", message.mode);
    json.number("stratum", message.stratum);
    json.hex("reference_id", message.reference_id(), ':');
    json.close();
}

constexpr auto mode_names = std::to_array<NamedValue>({
    {"reserved", 0},
    {"symmetric_active", 1},
    {"symmetric_passive", 2},
    {"client", 3},
    {"server", 4},
    {"broadcast", 5},
    {"control", 6},
    {"private", 7},
});

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"ntp.reference_id", "The four bytes that name the reference clock", in_any_message,
     read_field<&Message::reference_id>},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"ntp.version", "The version", in_any_message, compare_field<&Message::version, UINT8_MAX>},
    {"ntp.mode", "The mode, as a number or a name", in_any_message,
     compare_field<&Message::mode, UINT8_MAX, mode_names>},
    {"ntp.stratum", "The stratum", in_any_message, compare_field<&Message::stratum, UINT8_MAX>},
});

constexpr auto script_libraries = std::to_array<ScriptLibrary>({
    {
        "ntp",
#include "app/ntp/library.lua.inc"
    },
});

}  // namespace

constinit const Protocol protocol{
    .name = "ntp",
    .over_udp = true,
    .ports = "123",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .keywords = keywords,
    .scripts = {.libraries = script_libraries},
    .configure = configure,
    .make_recorder = make_plain_recorder<describe>,
    .make_describer = make_plain_describer<describe>,
};

}  // namespace hornbill::ntp
