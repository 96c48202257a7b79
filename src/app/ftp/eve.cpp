#include "app/ftp/eve.h"

#include "app/common/secrets.h"
#include "app/ftp/transaction.h"

namespace hornbill::ftp {
namespace {

// Leaves out what quotes the secret, and the array if it would be empty.
void write_replies(JsonWriter& json, JsonWriter::Key key, const ByteList& lines,
                   Bytes Reply::* part, Bytes secret = {}) {
    const std::size_t before = json.mark();
    json.open_array(key);
    const std::size_t empty = json.mark();
    for (std::size_t at = 0; at < lines.size(); ++at) {
        const Bytes value = parse_reply(lines[at]).*part;
        if (!value.empty() && !quotes(value, secret)) json.text(value);
    }
    if (json.mark() == empty) {
        json.rewind(before);
    } else {
        json.close_array();
    }
}

void write_exchange(JsonWriter& json, const Exchange& exchange, Bytes name, bool shows_passwords) {
    const Bytes argument = exchange.argument.view();
    const Bytes secret = shows_passwords ? "" : secret_of(exchange.verb, argument);
    const Bytes shown = first(argument, argument.size() - secret.size());
    json.open("ftp");
    if (!name.empty()) json.text("command", name);
    if (!name.empty() && !argument.empty()) {
        if (!shown.empty()) json.text("command_data", shown);
        json.flag("command_truncated", exchange.command_truncated);
    }
    write_replies(json, "completion_code", exchange.replies, &Reply::code);
    write_replies(json, "reply", exchange.replies, &Reply::text,
                  exchange.verb.known() ? secret : "");
    if (exchange.data_port) json.number("dynamic_port", *exchange.data_port);
    if (exchange.verb.is_active_mode()) json.text("mode", "active");
    if (exchange.verb.is_passive_mode()) json.text("mode", "passive");
    json.text("reply_received", exchange.answered() ? "yes" : "no");
    json.flag("reply_truncated", exchange.reply_truncated);
    json.close();
}

class ExchangeRecorder final : public Recorder {
public:
    explicit ExchangeRecorder(bool shows_passwords) : shows_passwords_{shows_passwords} {}

    // Of an unlisted command, Suricata's record has only the reply.
    void write(const Transaction& transaction, RecordSink& sink) const override {
        const Exchange& exchange = Exchange::of(transaction);
        if (!exchange.verb.known() && !exchange.name.empty() && exchange.replies.empty()) return;
        write_exchange(sink.begin(Direction::to_server), exchange, exchange.verb.name(),
                       shows_passwords_);
        sink.end();
    }

private:
    bool shows_passwords_;
};

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<ExchangeRecorder>(wants_passwords(options));
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        const Exchange& exchange = Exchange::of(transaction);
        write_exchange(json, exchange, exchange.name.view(), false);
    };
}

}  // namespace hornbill::ftp
