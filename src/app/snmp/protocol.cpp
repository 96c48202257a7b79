#include "app/snmp/protocol.h"

#include "app/common/blame.h"
#include "app/common/fields.h"
#include "app/common/plain_recorder.h"
#include "app/snmp/codes.h"
#include "app/snmp/eve.h"
#include "app/snmp/message.h"

namespace hornbill::snmp {
namespace {

constexpr auto event_names = std::to_array<std::string_view>(
    {"malformed_data", "unknown_security_model", "version_mismatch"});
using Event = Named<event_names>;

class MessageParser final : public Parser {
public:
    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        ByteBuffer copy{conversation.memory(), bytes};
        const std::optional<Fields> fields = read_fields(copy.view());
        if (!fields) {
            blame_newest(conversation, Event{"malformed_data"});
            return Parsed::failure();
        }
        if (!first_version_) first_version_ = fields->version;
        auto& message = conversation.open<Message>(direction, std::move(copy), *fields);
        message.flow_version = *first_version_;
        if (fields->version != first_version_) message.raise(Event{"version_mismatch"});
        if (fields->version == 3 && !fields->user) message.raise(Event{"unknown_security_model"});
        return {.used = bytes.size()};
    }

private:
    std::optional<unsigned> first_version_;
};

Recognition recognise(const Sample& sample) {
    return sample.likely && sense_version(sample.bytes) ? Recognition::yes : Recognition::no;
}

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection&) -> Owned<Parser> {
        return make_owned<MessageParser>(memory);
    };
}

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"snmp.community", "The community, before version 3", in_any_message,
     read_field<&Message::community>},
    {"snmp.usm", "The user's name, in version 3", in_any_message, read_field<&Message::user>},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"snmp.version", "The version of the flow's first message: 1, 2 or 3", in_any_message,
     compare_field<&Message::flow_version, UINT32_MAX>},
    {"snmp.pdu_type", "The type of a PDU that is not encrypted", in_any_message,
     compare_field<&Message::pdu_type, UINT32_MAX, pdu_names>},
    {"snmp.trap_type", "The type of a version 1 trap, as a number or a name", in_any_message,
     compare_field<&Message::trap_type, UINT8_MAX, trap_names>},
});

}  // namespace

constinit const Protocol protocol{
    .name = "snmp",
    .over_udp = true,
    .ports = "[161,162]",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .keywords = keywords,
    .record_settings = password_rows,
    .configure = configure,
    .make_recorder = make_discreet_recorder<describe_with_passwords, describe>,
    .make_describer = make_plain_describer<describe>,
};

}  // namespace hornbill::snmp
