#include "app/ftp/parser.h"

#include "app/common/line_reader.h"
#include "app/ftp/announcement.h"
#include "app/ftp/transaction.h"
#include "base/text.h"

namespace hornbill::ftp {
namespace {

using enum Direction;

constexpr std::size_t most_reply_lines = 1024;
constexpr std::size_t most_reply_bytes = std::size_t{64} * 1024;
constexpr std::uint16_t tls_port = 443;

class ControlParser final : public Parser {
public:
    ControlParser(Settings settings, const Address& client)
        : settings_{settings}, client_{client} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        std::size_t used = 0;
        // The engine takes one expectation from each call.
        announced_ = false;
        while (used < bytes.size() && !announced_ && !conversation.requests.switch_protocol) {
            const auto line = lines_[direction].next(after(bytes, used), settings_.longest_line);
            if (!line) return lines_[direction].wait(used);
            used += line->used;
            if (!(direction == to_server ? read_command(conversation, *line)
                                         : read_reply(conversation, *line)))
                return Parsed::failure();
        }
        return {used};
    }

private:
    // Null if there are too many.
    Exchange* open(Conversation& conversation) {
        const auto& live = conversation.transactions;
        if (live.empty() || conversation.opened() - live.front().id <= settings_.most_transactions)
            return &conversation.open<Exchange>();
        conversation.hit(Limit{"max_tx"});
        if (Exchange* oldest = oldest_unanswered(conversation)) {
            oldest->raise("too_many_transactions");
            oldest->advance(to_client, message_complete);
            oldest->notes.changed = {true, true};
        }
        return nullptr;
    }

    Exchange* oldest_unanswered(Conversation& conversation) {
        for (; unanswered_ < conversation.opened(); ++unanswered_) {
            auto* exchange = conversation.find<Exchange>(unanswered_);
            if (exchange != nullptr && !exchange->answered()) return exchange;
        }
        return nullptr;
    }

    bool read_command(Conversation& conversation, const LineReader::Line& line) {
        const auto [verb, name, argument] = parse_command(line.text);
        if (name.empty()) return true;
        Exchange* exchange = open(conversation);
        if (exchange == nullptr) return !verb.known();
        exchange->verb = verb;
        for (const char c : name) exchange->name.append(to_upper(c));
        exchange->argument.append(argument);
        exchange->command_truncated = line.cut;
        if (line.cut) {
            exchange->raise("request_command_too_long");
            exchange->hit(Limit{"line_length"});
        }

        if (verb.is("PORT")) {
            const auto target = parse_host_port(argument);
            exchange->bounces = target && target->host != client_;
        }
        if (const std::uint16_t port = active_port(verb, argument); port != 0) next_ = {port, true};
        if (verb.is("REST")) resumes_ = parse_integer<std::uint64_t>(trim(argument)) != 0U;
        if (verb.is_transfer()) announce_transfer(conversation, *exchange);
        wants_tls_ = wants_tls_ || verb.is("AUTH TLS") ||
                     (equals_nocase(name, "AUTH") && equals_nocase(argument, "SSL"));
        return true;
    }

    void announce_transfer(Conversation& conversation, Exchange& exchange) {
        const Verb verb = exchange.verb;
        const bool is_part = std::exchange(resumes_, false) || verb.is("APPE");
        Bytes name = exchange.argument.view();
        if (name.empty() && verb.is("STOU")) name = "<stou>";
        if (name.empty() && !verb.is_listing()) {
            exchange.raise("file_without_name");
            return;
        }
        if (next_.port == 0) {
            exchange.raise("file_before_port");
            return;
        }
        // In active mode it is FTP's server that connects, and so is the data connection's client.
        const Direction direction = verb.is_upload() == next_.is_active ? to_client : to_server;
        ByteBuffer note{conversation.memory()};
        Announcement{verb, direction, is_part, verb.is_listing() ? "" : name}.write(note);
        conversation.requests.expect = {"ftp-data", next_.port, std::move(note)};
        announced_ = true;
        next_ = {};
    }

    // One whose record names no command, and is written, is no place for more.
    Exchange* last_replied(Conversation& conversation) const {
        auto* exchange = conversation.find<Exchange>(last_replied_);
        const bool is_over =
            exchange != nullptr && !exchange->verb.known() && exchange->notes.logged_by != 0;
        return is_over ? nullptr : exchange;
    }

    // The further lines of a reply, and a reply that nothing waits for, join the line before them
    // if its exchange is still there.
    Exchange* exchange_for_reply(Conversation& conversation) {
        Exchange* exchange = open_reply_code_ ? nullptr : oldest_unanswered(conversation);
        if (exchange == nullptr) exchange = last_replied(conversation);
        if (exchange == nullptr) exchange = open(conversation);
        if (exchange == nullptr) return nullptr;
        if (exchange->name.empty()) exchange->only_direction = to_client;
        last_replied_ = exchange->id;
        return exchange;
    }

    bool read_reply(Conversation& conversation, const LineReader::Line& line) {
        Exchange* exchange = exchange_for_reply(conversation);
        if (exchange == nullptr) return false;
        keep_reply(*exchange, line);

        const Reply reply = parse_reply(line.text);
        if (const std::uint16_t port = passive_port(reply); port != 0) {
            next_ = {port, false};
            exchange->data_port = port;
        } else if (const std::uint16_t own_port =
                       active_port(exchange->verb, exchange->argument.view());
                   own_port != 0) {
            exchange->data_port = own_port;
        }
        if (reply.code == "234" && wants_tls_)  // RFC 4217, 4.2
            conversation.requests.switch_protocol = {.expected = "tls", .port = tls_port};

        // RFC 959, 4.2: after `123-` a reply goes on until `123 `, and one from 100 to 199 is
        // followed by another.
        const auto code = parse_integer<std::uint16_t>(first(line.text, 3));
        const bool is_preliminary = open_reply_code_.value_or(code.value_or(0)) / 100 == 1;
        if (!after(line.text, 3).starts_with('-')) {
            if (code == open_reply_code_ || !reply.code.empty()) open_reply_code_.reset();
        } else if (!open_reply_code_) {
            open_reply_code_ = code;
        }
        if (!is_preliminary) exchange->advance(to_client, message_complete);
        return true;
    }

    static void keep_reply(Exchange& exchange, const LineReader::Line& line) {
        ByteList& replies = exchange.replies;
        const bool full =
            replies.size() >= most_reply_lines || replies.total_size() >= most_reply_bytes;
        if (!full && !trim(line.text).empty()) replies.add(line.text);
        if (!full && !line.cut) return;
        exchange.reply_truncated = true;
        exchange.raise("response_command_too_long");
        exchange.hit(line.cut ? Limit{"line_length"} : Limit{"reply_size"});
    }

    struct DataPort {
        std::uint16_t port = 0;
        bool is_active = false;
    };

    Settings settings_;
    Address client_;
    PerDirection<LineReader> lines_;
    std::uint64_t unanswered_ = 0;  // no exchange before this one is
    std::uint64_t last_replied_ = 0;
    std::optional<std::uint16_t> open_reply_code_;
    DataPort next_;  // for the next transfer
    bool wants_tls_ = false;
    bool resumes_ = false;  // RFC 3659, section 5
    bool announced_ = false;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& /*demand*/) {
    const Settings settings = setting_rows.read(section);
    return [settings](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<ControlParser>(memory, settings, connection.client);
    };
}

}  // namespace hornbill::ftp
