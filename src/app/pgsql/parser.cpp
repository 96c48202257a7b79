#include "app/pgsql/parser.h"

#include "app/common/framed_parser.h"
#include "app/common/names.h"
#include "app/common/transaction_limit.h"
#include "app/pgsql/exchange.h"
#include "app/pgsql/wire.h"

namespace hornbill::pgsql {
namespace {

using Kind = Request::Kind;

// The rest of a longer message is passed over.
constexpr std::size_t longest_body = 1U << 20U;
// Further parameters of one response are not kept.
constexpr std::size_t most_parameter_bytes = 65536;

constexpr auto error_field_names = std::to_array<NamedValue>({{"severity_localizable", 'S'},
                                                              {"severity_non_localizable", 'V'},
                                                              {"code", 'C'},
                                                              {"message", 'M'},
                                                              {"detail", 'D'},
                                                              {"hint", 'H'},
                                                              {"position", 'P'},
                                                              {"internal_position", 'p'},
                                                              {"internal_query", 'q'},
                                                              {"where", 'W'},
                                                              {"schema_name", 's'},
                                                              {"table_name", 't'},
                                                              {"column_name", 'c'},
                                                              {"data_type", 'd'},
                                                              {"constraint_name", 'n'},
                                                              {"file", 'F'},
                                                              {"line", 'L'},
                                                              {"routine", 'R'}});

enum class Authentication : std::uint32_t {
    ok = 0,
    cleartext = 3,
    md5 = 5,
    sspi = 9,
    sasl = 10,
    sasl_continue = 11,
    sasl_final = 12,
};

// What the latest messages lead one to expect.
enum class Phase : std::uint8_t {
    unanswered,  // a request, or the connection itself, has had no answer yet
    answered,
    ssl_requested,  // the answer to these two is one letter
    gss_requested,
    password_wanted,
    sasl_start_wanted,
    sasl_reply_wanted,
    copy_wanted,
    copying,
};

// Rows and copied data are only counted, so they need not be buffered.
constexpr std::size_t bytes_to_read(char type, Direction direction) {
    if (direction == Direction::to_client && type == 'D') return 2;
    const Bytes read_types = direction == Direction::to_server ? Bytes{"\0Qpf", 4} : "RSKTCEGH";
    return read_types.find(type) != Bytes::npos ? longest_body : 0;
}

constexpr bool is_encryption_answer(char letter) {
    return letter == 'S' || letter == 'N' || letter == 'G';
}

class MessageParser final : public FramedParser {
public:
    explicit MessageParser(const ParserSettings& settings)
        : FramedParser{Transport::tcp}, settings_{settings} {}

private:
    Extent measure(Conversation& conversation, Direction direction, Bytes bytes) override {
        conversation.requests.stream_depth = settings_.stream_depth;
        const bool wants_letter = phase_ == Phase::ssl_requested || phase_ == Phase::gss_requested;
        if (direction == Direction::to_client && wants_letter && is_encryption_answer(bytes[0]))
            return Extent::of(1);
        Cursor in{bytes};
        const Header header = Header::read(in, direction);
        if (in.overrun()) return Extent::needs(header.size);
        if (!header.has_valid_length(direction)) {
            report(conversation, "invalid_length");
            return Extent::invalid();
        }
        const std::size_t wanted = bytes_to_read(header.type, direction);
        if (wanted == longest_body && header.body_size() > wanted)
            conversation.hit(Limit{"message_length"});
        return Extent::with_tail(header.size + wanted,
                                 std::uint64_t{header.size} + header.body_size());
    }

    // Bytes that are nothing but whole messages are taken to be just that.
    std::size_t find_start(Conversation& /*conversation*/, Direction direction,
                           Bytes bytes) override {
        for (Cursor in{bytes}; !in.empty();) {
            const Header header = Header::read(in, direction);
            in.skip(header.body_size());
            if (in.overrun() || !header.has_valid_length(direction)) return bytes.size();
        }
        return 0;
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes wire) override {
        Cursor in{wire};
        const Header header = Header::read(in, direction);
        if (wire.size() == 1) {
            read_encryption_answer(conversation, wire[0]);
        } else if (direction == Direction::to_server) {
            read_request(conversation, header, in.rest());
        } else {
            read_response(conversation, header, in.rest());
        }
        return true;
    }

    Exchange& open(Conversation& conversation) {
        if (auto* given_up = limit_.make_room<Exchange>(conversation)) {
            given_up->raise(Event{"too_many_transactions"});
            conversation.hit(Limit{"max_tx"});
        }
        return conversation.open<Exchange>();
    }

    void report(Conversation& conversation, Event event) { open(conversation).raise(event); }

    // The server answers in order, so what it says is about the latest request.
    static Exchange* newest(Conversation& conversation) {
        if (conversation.transactions.empty()) return nullptr;
        return &conversation.edit<Exchange>(conversation.transactions.back());
    }

    // Such as a notice, or a message of the extended query protocol. EVE's `tx_id` agrees with
    // Suricata's only if one that comes before a request's first answer starts a transaction.
    void pass_over(Conversation& conversation) {
        if (phase_ == Phase::unanswered) open(conversation);
    }

    void read_request(Conversation& conversation, Header header, Bytes body) {
        const bool is_copying = phase_ == Phase::copy_wanted || phase_ == Phase::copying;
        if (header.type == Header::opening) {
            read_opening(conversation, body);
        } else if (header.type == 'Q') {
            start_exchange(conversation, Kind::query, body);
        } else if (header.type == 'X') {
            start_exchange(conversation, Kind::terminate, body).complete();
        } else if (header.type == 'p' && phase_ == Phase::password_wanted) {
            start_exchange(conversation, Kind::password, body);
        } else if (header.type == 'p' && phase_ == Phase::sasl_start_wanted) {
            start_exchange(conversation, Kind::sasl_start, body);
        } else if (header.type == 'p' && phase_ == Phase::sasl_reply_wanted) {
            start_exchange(conversation, Kind::sasl_reply, body);
        } else if (is_copying && (header.type == 'd' || header.type == 'c' || header.type == 'f')) {
            read_copy(conversation, header, body);
        } else {
            pass_over(conversation);
        }
    }

    void read_opening(Conversation& conversation, Bytes body) {
        const std::uint32_t code = Cursor{body}.be32();
        if (is_protocol_version(code)) {
            start_exchange(conversation, Kind::startup, body);
        } else if (code == cancel_request) {
            start_exchange(conversation, Kind::cancel, body).complete();
        } else if (code == ssl_request) {
            start_exchange(conversation, Kind::ssl, body);
            phase_ = Phase::ssl_requested;
        } else if (code == gss_encryption_request) {
            phase_ = Phase::gss_requested;
        } else {
            report(conversation, "malformed_request");
        }
    }

    Exchange& start_exchange(Conversation& conversation, Kind kind, Bytes body) {
        Exchange& exchange = open(conversation);
        end_request(conversation, exchange, kind, body);
        phase_ = Phase::unanswered;
        return exchange;
    }

    static void end_request(Conversation& conversation, Exchange& exchange, Kind kind, Bytes body) {
        exchange.request.kind = kind;
        exchange.request.body.assign(body);
        exchange.advance(Direction::to_server, message_complete);
        conversation.requests.inspect_stream.to_server = true;
    }

    // All the data of a COPY FROM STDIN is one request.
    void read_copy(Conversation& conversation, Header header, Bytes body) {
        Exchange* exchange =
            phase_ == Phase::copy_wanted ? &open(conversation) : newest(conversation);
        phase_ = header.type == 'd' ? Phase::copying : Phase::answered;
        if (exchange == nullptr) return;
        if (header.type == 'd') {
            exchange->running = {exchange->running.count + 1,
                                 exchange->running.bytes + header.body_size()};
            return;
        }
        if (exchange->running.count > 0) exchange->request.copied = exchange->running;
        end_request(conversation, *exchange, header.type == 'c' ? Kind::copy_done : Kind::copy_fail,
                    body);
    }

    void read_encryption_answer(Conversation& conversation, char letter) {
        if (letter == 'S')
            conversation.requests.switch_protocol = Requests::Switch{.expected = "tls"};
        if (letter == 'G') conversation.requests.stop_parsing = true;
        Exchange* exchange = newest(conversation);
        if (std::exchange(phase_, Phase::answered) != Phase::ssl_requested || exchange == nullptr)
            return;
        exchange->response.seen = true;
        exchange->response.accepts_ssl = letter == 'S';
        end_response(conversation, *exchange);
    }

    static void end_response(Conversation& conversation, Exchange& exchange) {
        exchange.complete();
        conversation.requests.inspect_stream.to_client = true;
    }

    void read_response(Conversation& conversation, Header header, Bytes body) {
        if (Bytes{"RSKTDCEGHdcZ"}.find(header.type) == Bytes::npos) {
            pass_over(conversation);
            return;
        }

        Exchange* exchange = newest(conversation);
        phase_ = header.type == 'G' ? Phase::copy_wanted : Phase::answered;
        if (exchange == nullptr) return;
        exchange->response.seen = true;
        if (header.type == 'R') {
            read_authentication(conversation, *exchange, Cursor{body});
            return;
        }
        read_result(*exchange, header, Cursor{body});
        if (header.type == 'Z' || header.type == 'G') end_response(conversation, *exchange);
    }

    void read_authentication(Conversation& conversation, Exchange& exchange, Cursor in) {
        const auto note = [&](std::string_view name, Bytes value,
                              std::optional<Phase> clients_turn = {}) {
            exchange.response.set_text(name, value);
            if (!clients_turn) return;
            phase_ = *clients_turn;
            end_response(conversation, exchange);
        };
        using enum Authentication;
        switch (Authentication{in.be32()}) {
            case ok: note("message", "authentication_ok"); break;
            case cleartext:
                note("message", "authentication_cleartext_password", Phase::password_wanted);
                break;
            case md5: note("authentication_md5_password", in.rest(), Phase::password_wanted); break;
            case sspi: note("authentication_sspi", in.rest()); break;
            case sasl: note("message", "authentication_sasl", Phase::sasl_start_wanted); break;
            case sasl_continue:
                note("message", "authentication_sasl_continue", Phase::sasl_reply_wanted);
                break;
            case sasl_final: note("authentication_sasl_final", in.rest(), Phase::answered); break;
            default: report(conversation, "malformed_response");
        }
    }

    static void read_result(Exchange& exchange, Header header, Cursor in) {
        Response& response = exchange.response;
        Tally& running = exchange.running;
        switch (header.type) {
            case 'S': add_parameter(response.parameters, in); break;
            case 'K': response.backend_key = {in.be32(), in.be32()}; break;
            case 'T': response.field_count = in.be16(); break;
            case 'D': {
                // The values, without their count and the length of each.
                const std::uint32_t framing = 2 + (4 * std::uint32_t{in.be16()});
                running = {running.count + 1,
                           running.bytes + std::max(header.body_size(), framing) - framing};
                break;
            }
            case 'd': running = {running.count + 1, running.bytes + header.body_size()}; break;
            case 'C':
                if (running.count > 0) response.rows = std::exchange(running, {});
                response.set_text("command_completed", read_string(in));
                break;
            case 'c':
                if (running.count > 0) response.copied = std::exchange(running, {});
                response.set_text("message", "copy_done");
                break;
            case 'G':
            case 'H':
                in.skip(1);  // text or binary
                (header.type == 'G' ? response.copy_in_columns : response.copy_out_columns) =
                    in.be16();
                break;
            case 'E':
                while (const std::uint8_t field = in.u8())
                    response.set_text(name_or(error_field_names, field, "unknown_field_type"),
                                      read_string(in));
                break;
            default: break;
        }
    }

    static void add_parameter(ByteBuffer& parameters, Cursor in) {
        if (parameters.size() + in.remaining() > most_parameter_bytes ||
            in.rest().starts_with('\0') || in.empty())
            return;
        for (const Bytes text : {read_string(in), read_string(in)}) {
            parameters.append(text);
            parameters.append('\0');
        }
    }

    ParserSettings settings_;
    TransactionLimit limit_{settings_.most_transactions};
    Phase phase_ = Phase::unanswered;
};

}  // namespace

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    if (sample.direction == Direction::to_client &&
        (sample.bytes.starts_with('S') || sample.bytes.starts_with('N')))
        return Recognition::yes;
    Cursor in{sample.bytes};
    const Header header = Header::read(in, sample.direction);
    const bool is_opening =
        header.type == Header::opening && sample.direction == Direction::to_server;
    const std::uint32_t code = is_opening ? in.be32() : 0;
    if (in.overrun()) return Recognition::undecided;
    if (!header.has_valid_length(sample.direction)) return Recognition::no;
    if (is_opening)
        return is_protocol_version(code) ||
                       (code >= cancel_request && code <= gss_encryption_request)
                   ? Recognition::yes
                   : Recognition::no;
    // Any other header says too little, unless its message is all there.
    constexpr std::size_t longest_wait = 16;
    if (header.body_size() <= in.remaining()) return Recognition::yes;
    return sample.bytes.size() <= longest_wait ? Recognition::undecided : Recognition::no;
}

ParserFactory configure(const Setting& section, const Demand& /*demand*/) {
    const ParserSettings settings = setting_rows.read(section);
    return [settings](Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<MessageParser>(memory, settings);
    };
}

}  // namespace hornbill::pgsql
