#include "app/pop3/parser.h"

#include "app/common/line_reader.h"
#include "app/common/words.h"
#include "app/pop3/transaction.h"
#include "app/smtp/mime_reader.h"
#include "base/text.h"

namespace hornbill::pop3 {
namespace {

using enum Direction;

// More than these is an event (RFC 2449, 4). They do not count the line's end.
constexpr std::size_t longest_command = 254;
constexpr std::size_t longest_status_line = 510;
// More than these is left out.
constexpr std::size_t longest_line = 4096;
constexpr std::size_t most_data_lines = 16384;
constexpr std::size_t most_data_bytes = std::size_t{256} * 1024;

constexpr std::uint16_t tls_port = 443;
// Stands for a line of a SASL exchange, which is never kept.
constexpr Bytes sasl_data = "<SASL DATA>";

struct Command {
    std::string_view name;
    std::size_t fewest_arguments, most_arguments;
    Sequel sequel = Sequel::nothing;
    bool lists_without_argument = false;
};

constexpr auto commands = std::to_array<Command>({
    {"APOP", 2, 2},
    {"AUTH", 1, 2, Sequel::nothing, true},
    {"CAPA", 0, 0, Sequel::lines},
    {"DELE", 1, 1},
    {"LIST", 0, 1, Sequel::nothing, true},
    {"NOOP", 0, 0},
    {"PASS", 1, 1},
    {"QUIT", 0, 0},
    {"RETR", 1, 1, Sequel::mail},
    {"RSET", 0, 0},
    {"SASL", 1, SIZE_MAX},
    {"STAT", 0, 0},
    {"STLS", 0, 0, Sequel::tls},
    {"TOP", 2, 2, Sequel::lines},
    {"UIDL", 0, 1, Sequel::nothing, true},
    {"USER", 1, 1},
});

// Null for one that is not known.
const Command* find_command(Bytes name) {
    const auto* command = std::ranges::find_if(
        commands, [&](const Command& each) { return equals_nocase(name, each.name); });
    return command == commands.end() ? nullptr : command;
}

void check_command(Exchange& exchange) {
    const Command* command = find_command(exchange.words[0]);
    if (command == nullptr) {
        exchange.raise("unknown_command");
        exchange.sequel = Sequel::unknown;
        return;
    }
    const std::size_t count = exchange.words.size() - 1;
    if (count < command->fewest_arguments || count > command->most_arguments)
        exchange.raise("incorrect_argument_count");
    exchange.sequel =
        command->lists_without_argument && count == 0 ? Sequel::lines : command->sequel;
}

// A mail that is being fetched, if files are followed.
struct FetchedMail {
    FetchedMail(Memory& memory, const smtp::Settings& settings)
        : delivery{memory}, reader{memory, settings} {
        delivery.mail.emplace(memory);
    }

    smtp::Delivery& for_the(Exchange& exchange) {
        delivery.fetcher = &exchange;
        delivery.notes.limits_hit = exchange.notes.limits_hit;
        return delivery;
    }

    smtp::Delivery delivery;
    smtp::MimeReader reader;
};

class Pop3Parser final : public Parser {
public:
    Pop3Parser(const Settings& settings, const smtp::Settings& mail_settings)
        : settings_{settings}, mail_settings_{mail_settings} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        conversation.requests.stream_depth = settings_.stream_depth;
        std::size_t used = 0;
        while (used < bytes.size() && !conversation.requests.switch_protocol) {
            const auto line = lines_[direction].next(after(bytes, used), longest_line);
            if (!line) return lines_[direction].wait(used);
            used += line->used;
            if (line->cut) conversation.hit(Limit{"line_length"});
            if (!(direction == to_server ? read_command(conversation, line->text)
                                         : read_response(conversation, line->text)))
                return Parsed::failure();
            if (line->cut && mail_ && direction == to_client) note_loss(conversation);
        }
        return {used};
    }

    bool skip_gap(Conversation& conversation, Direction direction,
                  std::uint64_t /*size*/) override {
        lines_[direction] = {};
        lost_[direction] = true;
        if (direction == to_client && in_data_)
            end_response(conversation, oldest_unanswered(conversation));
        return true;
    }

private:
    // Null if there are too many.
    Exchange* open(Conversation& conversation) {
        if (conversation.transactions.size() <= settings_.most_transactions)
            return &conversation.open<Exchange>();
        conversation.hit(Limit{"max_tx"});
        while (Exchange* exchange = oldest_unanswered(conversation)) {
            exchange->raise("too_many_transactions");
            exchange->advance(to_client, message_complete);
        }
        return nullptr;
    }

    Exchange* oldest_unanswered(Conversation& conversation) {
        for (; unanswered_ < conversation.opened(); ++unanswered_) {
            auto* exchange = conversation.find<Exchange>(unanswered_);
            if (exchange != nullptr && exchange->progress.to_client < message_complete)
                return exchange;
        }
        return nullptr;
    }

    bool read_command(Conversation& conversation, Bytes line) {
        // RFC 5034, 4. The challenge itself may not have been captured.
        const Bytes name = cut(line, ' ').before;
        const bool is_secret =
            std::exchange(challenged_, false) || (in_sasl_ && find_command(name) == nullptr);
        if (!is_secret && !is_keyword(name)) return lost_.to_server || line.empty();
        in_sasl_ = is_secret || equals_nocase(name, "AUTH");
        lost_.to_server = false;
        Exchange* exchange = open(conversation);
        if (exchange == nullptr) return false;
        conversation.requests.inspect_stream.to_server = true;
        if (is_secret) {
            exchange->words.add(sasl_data);
            return true;
        }
        for (Halves word{{}, line, true}; word.found;) {
            word = cut(word.after, ' ');
            if (!word.before.empty()) exchange->words.add(word.before);
        }
        if (line.size() > longest_command) exchange->raise("request_too_long");
        check_command(*exchange);
        return true;
    }

    bool read_response(Conversation& conversation, Bytes line) {
        Exchange* exchange = oldest_unanswered(conversation);
        if (in_data_) {
            read_data(conversation, exchange, line);
            return true;
        }
        const Halves status = cut(line, ' ');
        const bool answers_sasl =
            exchange != nullptr && is_one_of(exchange->words[0], {"AUTH", sasl_data});
        challenged_ = status.before == "+" && (answers_sasl || !lost_.to_client);
        if (status.before != "+OK" && status.before != "-ERR" && !challenged_)
            return lost_.to_client;
        if (exchange == nullptr) exchange = open(conversation);
        if (exchange == nullptr) return false;
        in_sasl_ = in_sasl_ && (challenged_ || !answers_sasl);
        exchange->success = status.before != "-ERR";
        exchange->header.append(status.after);
        if (line.size() > longest_status_line) exchange->raise("response_too_long");

        const Sequel sequel = status.before == "+OK" ? exchange->sequel : Sequel::nothing;
        if (sequel == Sequel::tls)  // RFC 2595, 4
            conversation.requests.switch_protocol = {.expected = "tls", .port = tls_port};
        lost_.to_client = sequel == Sequel::unknown;
        in_data_ = sequel == Sequel::lines || sequel == Sequel::mail;
        if (Memory& memory = conversation.memory();
            sequel == Sequel::mail && mail_settings_.files.needs.whole)
            mail_ = make_owned<FetchedMail>(memory, memory, mail_settings_);
        if (!in_data_) end_response(conversation, exchange);
        return true;
    }

    // RFC 1939, 3
    void read_data(Conversation& conversation, Exchange* exchange, Bytes line) {
        if (exchange == nullptr || exchange->sequel != Sequel::mail || !exchange->success)
            mail_.reset();
        if (consume(line, ".") && line.empty()) {
            if (mail_) mail_->reader.finish(mail_->for_the(*exchange), true);
            end_response(conversation, exchange);
        } else if (mail_) {
            for (const Bytes part : {line, Bytes{"\r\n"}})
                mail_->reader.write(mail_->for_the(*exchange), part);
        } else if (exchange != nullptr && exchange->sequel == Sequel::lines) {
            ByteList& data = exchange->data;
            if (data.size() < most_data_lines && data.total_size() < most_data_bytes) {
                data.add(line);
            } else {
                exchange->hit(Limit{"response_size"});
                exchange->raise("response_too_long");
            }
        }
    }

    void note_loss(Conversation& conversation) {
        if (const Exchange* exchange = oldest_unanswered(conversation))
            for (const Owned<File>& file : exchange->files) file->fall_short();
    }

    void end_response(Conversation& conversation, Exchange* exchange) {
        in_data_ = false;
        mail_.reset();
        conversation.requests.inspect_stream.to_client = true;
        if (exchange != nullptr) exchange->advance(to_client, message_complete);
    }

    const Settings& settings_;
    const smtp::Settings& mail_settings_;
    Owned<FetchedMail> mail_;
    PerDirection<LineReader> lines_;
    PerDirection<bool> lost_;       // lines that make no sense are passed over
    std::uint64_t unanswered_ = 0;  // no exchange before this one is
    bool in_data_ = false;          // between a response's first line and its last
    bool challenged_ = false;
    bool in_sasl_ = false;  // from AUTH to its outcome
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    const Settings settings = setting_rows.read(section);
    // Suricata finds no files here, so rules that were written for it see none of their content.
    smtp::Settings mail = smtp::read_settings({}, demand);
    mail.url_prefixes.clear();
    mail.files.content.wanted = false;
    return [settings, mail](Memory& memory, const Connection&) -> Owned<Parser> {
        return make_owned<Pop3Parser>(memory, settings, mail);
    };
}

}  // namespace hornbill::pop3
