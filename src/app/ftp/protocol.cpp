// The control connection.
#include "app/ftp/protocol.h"

#include "app/common/fields.h"
#include "app/common/openings.h"
#include "app/common/secrets.h"
#include "app/common/words.h"
#include "app/ftp/eve.h"
#include "app/ftp/foresight.h"
#include "app/ftp/parser.h"
#include "app/ftp/transaction.h"
#include "base/error.h"

namespace hornbill::ftp {
namespace {

// IRC opens with `USER name mode * :real name`, or with PASS and then that or a nickname
// (RFC 2812, 3.1).
bool is_irc(Bytes bytes) {
    if (starts_with_nocase(bytes, "PASS ")) bytes = cut(bytes, '\n').after;
    const Bytes line = cut(bytes, '\n').before;
    if (is_one_of(cut(line, ' ').before, {"NICK", "CAP", "SERVER"})) return true;
    const std::size_t real_name = line.find(" :");
    return starts_with_nocase(line, "USER ") && real_name != Bytes::npos &&
           std::ranges::count(first(line, real_name), ' ') == 3;
}

Recognition recognise_client(const Sample& sample) {
    const Recognition login = opens_with(sample.bytes, {"USER ", "PASS "});
    if (login == Recognition::yes && !sample.likely) {
        if (is_irc(sample.bytes)) return Recognition::no;
        if (starts_with_nocase(sample.bytes, "USER") && line_is_unfinished(sample.bytes))
            return Recognition::undecided;
    }
    return std::max({login, opens_with_verb(sample.bytes, {"PORT", "FEAT"}),
                     sample.likely ? opens_with_verb(sample.bytes, {"QUIT"}) : Recognition::no});
}

Recognition recognise(const Sample& sample) {
    return by_role(sample, recognise_client(sample),
                   std::max(opens_with(sample.bytes, {"220 ("}), greets_with_220(sample)));
}

std::optional<Bytes> unless_empty(Bytes bytes) {
    return bytes.empty() ? std::nullopt : std::optional{bytes};
}

std::optional<Bytes> read_command(const Transaction& transaction,
                                  const BufferRequest& /*request*/) {
    return unless_empty(Exchange::of(transaction).name.view());
}

std::optional<Bytes> read_argument(const Transaction& transaction,
                                   const BufferRequest& /*request*/) {
    return unless_empty(Exchange::of(transaction).argument.view());
}

template <Bytes Reply::* part>
std::optional<Bytes> read_reply(const Transaction& transaction, const BufferRequest& request) {
    const Exchange& exchange = Exchange::of(transaction);
    if (request.index >= exchange.replies.size()) return std::nullopt;
    return parse_reply(exchange.replies[request.index]).*part;
}

TransactionTest compile_mode(std::string_view argument) {
    const bool active = equals_nocase(argument, "active");
    if (!active && !equals_nocase(argument, "passive"))
        throw Error{"expected active or passive, not '{}'", argument};
    return [active](const Transaction& transaction, Direction, Witness seen) {
        const Exchange& exchange = Exchange::of(transaction);
        if (!exchange.data_port) return false;
        seen.tell("{}", exchange.verb.is_active_mode() ? "active" : "passive");
        return exchange.verb.is_active_mode() == active;
    };
}

TransactionTest compile_reply_received(std::string_view argument) {
    const bool received = is_one_of(argument, {"yes", "on", "true", "1"});
    if (!received && !is_one_of(argument, {"no", "off", "false", "0"}))
        throw Error{"expected yes or no, not '{}'", argument};
    return [received](const Transaction& transaction, Direction, Witness seen) {
        const Exchange& exchange = Exchange::of(transaction);
        if (exchange.name.empty()) return false;
        seen.tell("{}", exchange.answered() ? "yes" : "no");
        return exchange.answered() == received;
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
    .foresee = foresee,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .keywords = keywords,
    .files_ready = {0, 0},  // it has none, but Suricata loads rules that ask for them
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = password_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::ftp
