// The control connection.
#include "app/ftp/protocol.h"

#include "app/common/fields.h"
#include "app/common/openings.h"
#include "app/common/plain_recorder.h"
#include "app/ftp/parser.h"
#include "app/ftp/transaction.h"
#include "base/error.h"

namespace hornbill::ftp {
namespace {

Recognition recognise(const Sample& sample) {
    return by_role(sample, opens_with(sample.bytes, {"USER ", "PASS ", "PORT ", "FEAT"}),
                   std::max(opens_with(sample.bytes, {"220 ("}), greets_with_220(sample)));
}

// Leaves the array out if it would be empty.
void write_replies(JsonWriter& json, JsonWriter::Key key, const ByteList& lines,
                   Bytes Reply::* part) {
    const std::size_t before = json.mark();
    json.open_array(key);
    const std::size_t empty = json.mark();
    for (std::size_t at = 0; at < lines.size(); ++at)
        if (const Bytes value = parse_reply(lines[at]).*part; !value.empty()) json.text(value);
    if (json.mark() == empty) {
        json.rewind(before);
    } else {
        json.close_array();
    }
}

void write_exchange(JsonWriter& json, const Transaction& transaction) {
    const Exchange& exchange = Exchange::of(transaction);
    json.open("ftp");
    if (exchange.verb.known()) json.text("command", exchange.verb.name());
    if (!exchange.argument.empty()) {
        json.text("command_data", exchange.argument.view());
        json.flag("command_truncated", exchange.command_truncated);
    }
    write_replies(json, "completion_code", exchange.replies, &Reply::code);
    write_replies(json, "reply", exchange.replies, &Reply::text);
    if (exchange.data_port) json.number("dynamic_port", *exchange.data_port);
    if (exchange.verb.is_active_mode()) json.text("mode", "active");
    if (exchange.verb.is_passive_mode()) json.text("mode", "passive");
    json.text("reply_received", exchange.answered() ? "yes" : "no");
    json.flag("reply_truncated", exchange.reply_truncated);
    json.close();
}

std::optional<Bytes> unless_empty(Bytes bytes) {
    return bytes.empty() ? std::nullopt : std::optional{bytes};
}

std::optional<Bytes> read_command(const Transaction& transaction,
                                  const BufferRequest& /*request*/) {
    return unless_empty(Exchange::of(transaction).verb.name());
}

std::optional<Bytes> read_argument(const Transaction& transaction,
                                   const BufferRequest& /*request*/) {
    return unless_empty(Exchange::of(transaction).argument.view());
}

// As in Suricata, keywords see only the replies to a command.
template <Bytes Reply::* part>
std::optional<Bytes> read_reply(const Transaction& transaction, const BufferRequest& request) {
    const Exchange& exchange = Exchange::of(transaction);
    if (!exchange.verb.known() || request.index >= exchange.replies.size()) return std::nullopt;
    return parse_reply(exchange.replies[request.index]).*part;
}

TransactionTest compile_mode(std::string_view argument) {
    const bool active = equals_nocase(argument, "active");
    if (!active && !equals_nocase(argument, "passive"))
        throw Error{"expected active or passive, not '{}'", argument};
    return [active](const Transaction& transaction, Direction) {
        const Exchange& exchange = Exchange::of(transaction);
        return exchange.data_port && exchange.verb.is_active_mode() == active;
    };
}

TransactionTest compile_reply_received(std::string_view argument) {
    const auto is_among = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](auto word) { return equals_nocase(argument, word); });
    };
    const bool received = is_among({"yes", "on", "true", "1"});
    if (!received && !is_among({"no", "off", "false", "0"}))
        throw Error{"expected yes or no, not '{}'", argument};
    return [received](const Transaction& transaction, Direction) {
        const Exchange& exchange = Exchange::of(transaction);
        return exchange.verb.known() && exchange.answered() == received;
    };
}

TransactionTest compile_bounce(std::string_view argument) {
    if (!argument.empty()) throw Error{"expected no argument, not '{}'", argument};
    return
        [](const Transaction& transaction, Direction) { return Exchange::of(transaction).bounces; };
}

constexpr auto several = StickyBuffer::Shape::multiple;

constexpr auto buffers = std::to_array<StickyBuffer>({
    {"ftp.command", "The command's name, in upper case", in_request(message_complete),
     read_command},
    {"ftp.command_data", "The command's argument", in_request(message_complete), read_argument},
    {"ftp.reply", "Each line of the replies to a command, without its code",
     in_response(message_complete), read_reply<&Reply::text>, several},
    {"ftp.completion_code", "The code of each reply to a command", in_response(message_complete),
     read_reply<&Reply::code>, several},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"ftp.dynamic_port", "The port agreed for a data connection", in_any_message,
     compare_field<&Exchange::data_port, UINT16_MAX>},
    {"ftp.mode", "Whether the data connection is to be active or passive", in_any_message,
     compile_mode},
    {"ftp.reply_received", "Whether a command has had its final reply", in_response(0),
     compile_reply_received},
    {"ftpbounce", "PORT names another host than the client", in_request(message_complete),
     compile_bounce},
});

}  // namespace

constinit const Protocol protocol{
    .name = "ftp",
    .over_tcp = true,
    .ports = "21",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .keywords = keywords,
    .files_ready = {0, 0},  // it has none, but Suricata loads rules that ask for them
    .configure = configure,
    .make_recorder = make_plain_recorder<write_exchange, RecordSource::client>,
    .make_describer = make_plain_describer<write_exchange>,
};

}  // namespace hornbill::ftp
