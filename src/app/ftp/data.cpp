// A data connection: one file or listing, in one direction, up to the end of the stream.
#include "app/common/message.h"
#include "app/common/plain_recorder.h"
#include "app/ftp/announcement.h"
#include "app/ftp/protocol.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill::ftp {
namespace {

struct Transfer final : Transaction {
    Transfer(Memory& memory, Verb command) : Transaction{memory}, verb{command} {}

    Verb verb;
};

class DataParser final : public Parser {
public:
    DataParser(Memory& memory, Bytes note, const File::Settings& settings)
        : note_{memory, note}, announced_{Announcement::read(note_.view())}, settings_{settings} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (direction != announced_.direction) return {bytes.size()};
        if (conversation.opened() == 0) {
            auto& transfer = conversation.open<Transfer>(announced_.verb);
            transfer.advance(opposite(direction), message_complete);
            if (!announced_.file_name.empty())
                transfer.open_file(direction, announced_.file_name, settings_);
        }
        if (auto* transfer = conversation.find<Transfer>(0))
            for (const Owned<File>& file : transfer->files) file->append(bytes);
        return {bytes.size()};
    }

    void finish(Conversation& conversation, Direction direction, Bytes /*unused*/) override {
        auto* transfer = conversation.find<Transfer>(0);
        if (transfer == nullptr || direction != announced_.direction) return;
        for (const Owned<File>& file : transfer->files) {
            if (announced_.is_part) file->fall_short();
            if (conversation.cut_short) file->truncate();
            file->close();
        }
        transfer->advance(direction, message_complete);
    }

private:
    ByteBuffer note_;
    Announcement announced_;  // its name is a view of the note
    const File::Settings& settings_;
};

ParserFactory configure_data(const Setting& /*section*/, const Demand& demand) {
    constexpr std::uint32_t minimal_inspect_size = 32768;
    return [settings = demand.file_settings(minimal_inspect_size)](
               Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<DataParser>(memory, memory, connection.note, settings);
    };
}

void write_transfer(JsonWriter& json, const Transaction& transaction) {
    json.open("ftp_data");
    for (const Owned<File>& file : transaction.files) json.text("filename", file->name.view());
    json.text("command", static_cast<const Transfer&>(transaction).verb.name());
    json.close();
}

TransactionTest compile_command(std::string_view argument) {
    const Verb verb = parse_command(argument).verb;
    if (!verb.is_transfer() || !equals_nocase(argument, verb.name()))
        throw Error{"expected stor, appe, stou, retr, nlst, list or mlsd, not '{}'", argument};
    return [verb](const Transaction& transaction, Direction, Witness seen) {
        const Verb own = static_cast<const Transfer&>(transaction).verb;
        seen.tell("{}", own.name());
        return own.index() == verb.index();
    };
}

constexpr Readiness at_once{0, 0};

constexpr auto data_keywords = std::to_array<TransactionKeyword>({
    {"ftpdata_command", "The command that this data connection serves", at_once, compile_command},
});

}  // namespace

constinit const Protocol data_protocol{
    .name = "ftp-data",
    .configured_as = "ftp",
    .record_type = "ftp_data",
    .over_tcp = true,
    .stages = {request_stages, response_stages},
    .keywords = data_keywords,
    .files_ready = at_once,
    .configure = configure_data,
    .make_recorder = make_plain_recorder<write_transfer, RecordSource::client>,
    .make_describer = make_plain_describer<write_transfer>,
};

}  // namespace hornbill::ftp
