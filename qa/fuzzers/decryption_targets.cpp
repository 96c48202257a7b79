// Targets for the key log, and for the protected records of TLS.
#include <set>

#include "app/tls/protocol.h"
#include "checks.h"
#include "config/config.h"
#include "protocol/key_store.h"
#include "targets.h"
#include "testing/fuzz_input.h"
#include "testing/tls_sealer.h"

namespace hornbill::fuzz {
namespace {

std::vector<KeyLine> lines_in(Bytes log, std::size_t step) {
    KeyLogReader reader;
    std::vector<KeyLine> lines;
    for (; !log.empty(); log = after(log, step))
        for (const KeyLine& line : reader.read(Guarded{first(log, step)}.view()))
            lines.push_back(line);
    return lines;
}

void read_key_log(Bytes input) {
    const WorkMeter work;
    const std::vector<KeyLine> lines = lines_in(input, input.size());
    require(lines == lines_in(input, 7), "the secrets depend on how much is read at a time");
    KeyStore keys;
    keys.add(input);
    for (const KeyLine& line : lines) {
        require(lines_in(line.text(), SIZE_MAX) == std::vector{line}, "a secret has changed");
        require(keys.log_of(line.connection()).find(line.text()) != std::string::npos,
                "a secret is lost");
    }
    work.require_proportion_to(input.size());
}

// No mutation would pass authentication, so the target seals what a turn's tag asks it to.
class SealedConnection {
public:
    // The bits of the first piece's tag; the lowest three choose the suite.
    enum Setup : std::uint8_t { encrypt_then_mac = 8, keys_come_late = 16 };
    // Those of a turn's.
    enum Turn : std::uint8_t {
        from_server = 1,
        as_handshake = 2,
        early_or_updated = 4,  // for the client's handshake, and for data
        unsealed = 8,
        unframed = 16,
        gap = 32,
        then_keys = 64,
        a_second_later = 128,
    };

    explicit SealedConnection(std::uint8_t setup) {
        constexpr std::array suites{0x1301U, 0x1301U, 0x1303U, 0x1305U,
                                    0xc02fU, 0xc0acU, 0xc013U, 0xc028U};
        const unsigned suite = suites[setup % suites.size()];
        const bool is_tls13 = suite >> 8U == 0x13;
        (setup & keys_come_late) != 0 ? keys_.expect_more(0) : log_keys();
        std::string answer = is_tls13 ? tls::chooses_tls13() : "";
        if ((setup & encrypt_then_mac) != 0) answer += tls::extension(22, "");
        const std::string change = tls::record(20, "\1");
        send(Direction::to_server,
             tls::record(22, tls::client_hello(tls::offers_tls13() + tls::extension(42, ""))));
        send(Direction::to_client, tls::record(22, tls::server_hello_for(suite, answer)) + change);
        send(Direction::to_server, change);
    }

    void take_turn(const FuzzPiece& turn) {
        const auto has = [&](Turn bit) { return (turn.tag & bit) != 0; };
        const Direction direction = has(from_server) ? Direction::to_client : Direction::to_server;
        if (has(a_second_later)) conversation_.now += Seconds{1};
        if (has(gap)) {
            unused_[direction].clear();
            has_ended_ = has_ended_ || !parser_->skip_gap(conversation_, direction, 1);
        } else if (has(unframed)) {
            send(direction, turn.bytes);
        } else if (has(unsealed)) {
            send(direction, tls::record(has(as_handshake) ? 22 : 23, std::string{turn.bytes}));
        } else if (has(as_handshake) && !has(early_or_updated)) {
            send(direction, handshakes_[direction].seal(22, turn.bytes));
        } else {
            if (has(early_or_updated) && !has(as_handshake)) traffic_[direction].update_keys();
            sealed_.insert(turn.bytes);
            send(direction,
                 (has(as_handshake) ? early_ : traffic_[direction]).seal(23, turn.bytes));
        }
        if (has(then_keys)) log_keys();
        parser_->retry(conversation_);
    }

    void close() {
        for (const Direction direction : both_directions)
            if (!has_ended_) parser_->finish(conversation_, direction, unused_[direction]);
        if (!conversation_.carried) return;
        for (const Carried::Piece& piece : conversation_.carried->pieces)
            require(piece.bytes.empty() || sealed_.contains(piece.bytes.view()),
                    "it has given out what nobody sealed");
    }

private:
    using enum Secret::Kind;

    void log_keys() {
        for (const auto kind :
             {master, early, client_handshake, server_handshake, client_traffic, server_traffic})
            keys_.add(tls::test_secret(kind).text());
    }

    void send(Direction direction, Bytes bytes) {
        std::string& unused = unused_[direction] += bytes;
        if (has_ended_ || unused.empty()) return;
        conversation_.parsing = direction;
        const Parsed parsed = parser_->parse(conversation_, direction, Guarded{unused}.view());
        unused.erase(0, parsed.used);
        has_ended_ = parsed.failed || conversation_.requests.stop_parsing;
    }

    KeyStore keys_;
    Config config_{""};
    ParserFactory factory_ = tls::protocol.configure(config_.root(), {.keys = &keys_});
    Conversation conversation_{*std::pmr::new_delete_resource()};
    Owned<Parser> parser_ = factory_(conversation_.memory(), {});
    tls::Sealer early_{early};
    PerDirection<tls::Sealer> handshakes_{tls::Sealer{client_handshake},
                                          tls::Sealer{server_handshake}};
    PerDirection<tls::Sealer> traffic_{tls::Sealer{client_traffic}, tls::Sealer{server_traffic}};
    PerDirection<std::string> unused_;
    std::set<Bytes> sealed_;
    bool has_ended_ = false;
};

void decrypt_records(Bytes input) {
    const WorkMeter work;
    const std::vector<FuzzPiece> pieces = pieces_of(input);
    SealedConnection connection{pieces.front().tag};
    for (const FuzzPiece& turn : std::span{pieces}.subspan(1)) connection.take_turn(turn);
    connection.close();
    work.require_proportion_to(input.size());
}

}  // namespace

void add_decryption_targets(Targets& targets) {
    targets["keylog"] = [] { return read_key_log; };
    targets["decryption"] = [] { return decrypt_records; };
}

}  // namespace hornbill::fuzz
