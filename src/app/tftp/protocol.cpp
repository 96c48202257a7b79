#include "app/tftp/protocol.h"

#include "app/common/message.h"
#include "app/common/plain_recorder.h"
#include "base/cursor.h"
#include "base/text.h"

namespace hornbill::tftp {
namespace {

constexpr std::uint16_t read_request = 1, write_request = 2, highest_opcode = 5;
constexpr auto modes = std::to_array<std::string_view>({"netascii", "octet", "mail"});

struct Request final : LoneMessage {
    explicit Request(Memory& memory) : LoneMessage{memory, Direction::to_server}, file{memory} {}

    std::uint16_t opcode = 0;
    ByteBuffer file;
    std::string_view mode;  // one of `modes`
};

Recognition recognise(const Sample& sample) {
    return sample.likely && sample.bytes.size() >= 4 && sample.bytes.front() == '\0'
               ? Recognition::yes
               : Recognition::no;
}

class TftpParser final : public Parser {
public:
    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (direction == Direction::to_client) return {bytes.size()};
        Cursor in{bytes};
        const std::uint16_t opcode = in.be16();
        const Halves file = cut(in.rest(), '\0');
        const Halves named_mode = cut(file.after, '\0');  // options may follow (RFC 2347)
        const auto* mode = std::ranges::find_if(
            modes, [&](std::string_view name) { return equals_nocase(named_mode.before, name); });
        if (opcode == 0 || opcode > highest_opcode || !named_mode.found || mode == modes.end())
            return Parsed::failure();

        auto& request = conversation.open<Request>();
        request.opcode = opcode;
        request.file.append(file.before);
        request.mode = *mode;
        return {bytes.size()};
    }
};

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection&) -> Owned<Parser> {
        return make_owned<TftpParser>(memory);
    };
}

std::string_view name_of(std::uint16_t opcode) {
    if (opcode == read_request) return "read";
    return opcode == write_request ? "write" : "error";
}

void write_request_object(JsonWriter& json, const Transaction& transaction) {
    const auto& request = static_cast<const Request&>(transaction);
    json.open("tftp");
    json.text("packet", name_of(request.opcode));
    json.text("file", request.file.view());
    json.text("mode", request.mode);
    json.close();
}

}  // namespace

constinit const Protocol protocol{
    .name = "tftp",
    .over_udp = true,
    .ports = "69",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .configure = configure,
    .make_recorder = make_plain_recorder<write_request_object>,
    .make_describer = make_plain_describer<write_request_object>,
};

}  // namespace hornbill::tftp
