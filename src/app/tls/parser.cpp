#include "app/tls/parser.h"

#include <algorithm>

#include "app/tls/handshake.h"
#include "app/tls/heartbeat.h"
#include "app/tls/record.h"
#include "app/tls/ssl2.h"

namespace hornbill::tls {
namespace {

constexpr std::size_t record_header_size = 5;
constexpr std::size_t longest_record = (1U << 14U) + 2048;  // RFC 5246, section 6.2.3
constexpr std::size_t plain_alert_size = 2;
constexpr char fatal_level = 2;

using FrameType = Named<frame_names>;

void mark_record(Frames& frames, Bytes start, Content content, std::size_t size) {
    const Bytes body = after(start, record_header_size);
    frames.mark(FrameType{"hdr"}, first(start, record_header_size));
    frames.begin(FrameType{"pdu"}, start, record_header_size + size);
    frames.begin(FrameType{"data"}, body, size);
    if (content == Content::alert) frames.begin(FrameType{"alert"}, body, size);
    if (content == Content::heartbeat) frames.begin(FrameType{"heartbeat"}, body, size);
}

class RecordParser final : public Parser {
public:
    RecordParser(Memory& memory, ParserSettings settings, const Connection& connection)
        : settings_{settings},
          previous_protocol_{connection.previous_protocol},
          handshake_{memory, settings.computes_ja3} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        Session* session = conversation.opened() == 0
                               ? &conversation.open<Session>(previous_protocol_)
                               : conversation.find<Session>(0);
        if (session == nullptr) {
            conversation.requests.stop_parsing = true;
            return {.used = bytes.size()};
        }
        Record& record = records_[direction];
        session->now = conversation.now;
        if (!record.is_open) session->state = State::other;
        // Both directions see the state and the events, and the state lasts only until more comes.
        session->notes.changed = {true, true};

        Call call{*session, conversation.requests, conversation.frames, direction, Cursor{bytes}};
        Step step = Step::done;
        while (step == Step::done && !call.in.empty())
            step = record.is_open ? read_body(call, record) : read_header(call, record);
        if (step == Step::failed) return Parsed::failure();

        // A message that is half there may yet ask for the client's certificate.
        if (!record.is_open || record.is(Content::application_data)) settle(call);
        const std::size_t needed = record.is_open ? record.missing : call.in.remaining() + 1;
        return {.used = bytes.size() - call.in.remaining(),
                .needed = step == Step::waits ? needed : 0};
    }

    void finish(Conversation& conversation, Direction direction, Bytes /*unused*/) override {
        if (auto* session = conversation.find<Session>(0)) session->reach(direction, session_over);
    }

private:
    enum class Step : std::uint8_t { done, waits, failed };

    struct Call {
        Session& session;
        Requests& requests;
        Frames& frames;
        Direction direction;
        Cursor in;

        Step fail(Event event) const {
            session.report(event);
            return Step::failed;
        }
    };

    // The record that one direction is in, once its header has been read.
    struct Record {
        bool is(Content content) const { return !is_ssl2 && Content{type} == content; }

        std::uint16_t missing = 0;
        std::uint8_t type = 0;
        bool is_open = false;
        bool is_ssl2 = false;
        bool needs_body = false;  // otherwise its bytes are passed over as they come
    };

    Step read_header(Call& call, Record& record) {
        if ((octet(call.in.rest().front()) & (ssl2_short_header | ssl2_escape)) != 0)
            return read_ssl2_header(call, record);
        if (call.in.remaining() < record_header_size) return Step::waits;
        const Bytes start = call.in.rest();
        const Content content{call.in.u8()};
        const Version version{call.in.be16()};
        const std::uint16_t size = call.in.be16();

        Peer& peer = call.session.peers[call.direction];
        if (content < Content::change_cipher_spec || content > Content::heartbeat) {
            // TLS 1.0 and 1.1 tell receivers to ignore these. Where the next record starts is in
            // doubt, so we try again with the next bytes to arrive.
            call.session.report("INVALID_RECORD_TYPE");
            call.in.skip(call.in.remaining());
            const bool tolerated =
                peer.version == Version::tls_1_0 || peer.version == Version::tls_1_1;
            return tolerated ? Step::done : Step::failed;
        }
        if (!peer.said_hello || peer.version == Version::ssl_2) peer.version = version;
        if (call.frames.wanted != 0) mark_record(call.frames, start, content, size);
        if (size == 0) return call.fail("INVALID_RECORD_LENGTH");
        if (!is_valid(peer.version)) return call.fail("INVALID_RECORD_VERSION");
        if (size > longest_record) {
            call.session.hit(Limit{"record_length"});
            return call.fail("INVALID_RECORD_LENGTH");
        }
        record = {.missing = size,
                  .type = static_cast<std::uint8_t>(content),
                  .is_open = true,
                  .needs_body = needs_body(call.session, content, size)};
        return Step::done;
    }

    // The length, a count of padding unless the header is short, and the message's type.
    Step read_ssl2_header(Call& call, Record& record) {
        const bool is_short = (octet(call.in.rest().front()) & ssl2_short_header) != 0;
        const std::size_t header_size = is_short ? 2 : 3;
        const Bytes start = call.in.rest();
        if (start.size() <= header_size) return Step::waits;
        const unsigned size = call.in.be16() & (is_short ? 0x7fffU : 0x3fffU);
        call.in.skip(is_short ? 0 : 1);
        const std::uint8_t type = call.in.u8();
        call.frames.mark(FrameType{"ssl2.hdr"}, first(start, header_size + 1));
        call.frames.begin(FrameType{"ssl2.pdu"}, start, header_size + size);
        call.session.peers[call.direction].version = Version::ssl_2;
        if (size == 0) {
            call.session.report("INVALID_SSLV2_HEADER");
            return call.fail("INVALID_SSL_RECORD");
        }
        record = {.missing = static_cast<std::uint16_t>(size - 1),
                  .type = type,
                  .is_open = true,
                  .is_ssl2 = true,
                  .needs_body = Ssl2Handshake::needs_body(type)};
        return record.missing == 0 ? read_body(call, record) : Step::done;
    }

    bool needs_body(const Session& session, Content content, std::size_t size) const {
        if (content == Content::alert) return size <= plain_alert_size;
        if (content != Content::handshake) return content == Content::heartbeat;
        // In TLS 1.3 ChangeCipherSpec means nothing, and may come before the server's hello.
        return !cipher_changed_ ||
               (session.client().version > Version::tls_1_2 && !session.server().said_hello);
    }

    Step read_body(Call& call, Record& record) {
        if (record.needs_body && call.in.remaining() < record.missing) return Step::waits;
        const Bytes body = call.in.take(std::min<std::size_t>(record.missing, call.in.remaining()));
        record.missing = static_cast<std::uint16_t>(record.missing - body.size());
        if (record.is(Content::application_data)) note_application_data(call);
        if (record.missing > 0) return Step::done;

        record.is_open = false;
        if (record.is_ssl2) return finish_ssl2_record(call, record, body);
        const Step step = finish_record(call, record, body);
        if (step == Step::done) call.requests.inspect_stream[call.direction] = true;
        return step;
    }

    Step finish_record(Call& call, const Record& record, Bytes body) {
        if (record.is(Content::change_cipher_spec)) {
            cipher_changed_ = true;
            if (call.direction == Direction::to_server)
                call.session.reach(call.direction, handshake_done);
        }
        if (!record.needs_body) return Step::done;

        if (record.is(Content::handshake)) {
            if (handshake_.read(call.session, call.direction, body)) return Step::done;
            call.session.report("INVALID_SSL_RECORD");
            return call.fail("INVALID_HANDSHAKE_MESSAGE");
        }
        if (record.is(Content::heartbeat)) {
            const Fault fault = heartbeats_.check(call.direction, body, cipher_changed_);
            return fault ? call.fail(*fault) : Step::done;
        }
        if (body.size() < plain_alert_size) return call.fail("INVALID_ALERT_MESSAGE");
        if (body.front() == fatal_level) call.session.reach(session_over);
        return Step::done;
    }

    Step finish_ssl2_record(Call& call, const Record& record, Bytes body) {
        if (!ssl2_.read(call.session, call.direction, record.type, body))
            return call.fail("INVALID_SSL_RECORD");
        if (ssl2_.is_over() && settings_.encryption != Encryption::full) {
            call.requests.stop_parsing = true;
            call.requests.bypass = settings_.encryption == Encryption::bypass;
        }
        return Step::done;
    }

    void note_application_data(Call& call) {
        // Early data (RFC 8446, section 2.3) comes before the handshake has had its say.
        if (!call.session.server().said_hello &&
            call.session.client().hello.has(Extension::early_data))
            return;
        carries_data_ = true;
        call.session.reach(call.direction, handshake_done);
        if (settings_.encryption == Encryption::track_only)
            call.requests.stop_payload_inspection = true;
        // Payload stays visible here: the engine inspects what is pending, and then nothing more.
        if (settings_.encryption == Encryption::bypass)
            call.requests.stop_parsing = call.requests.bypass = true;
    }

    void settle(Call& call) const {
        if (handshake_.has_certificates(call.session)) call.session.reach(handshake_done);
        if (carries_data_ && !settings_.follows_to_the_end && call.frames.wanted == 0 &&
            call.session.has_reached(handshake_done))
            call.requests.stop_parsing = true;
    }

    ParserSettings settings_;
    std::string_view previous_protocol_;
    bool cipher_changed_ = false;
    bool carries_data_ = false;
    PerDirection<Record> records_;
    Ssl2Handshake ssl2_;
    HeartbeatWatch heartbeats_;
    HandshakeReader handshake_;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    const auto uses_any = [&](std::initializer_list<std::string_view> keywords) {
        return std::ranges::any_of(keywords, [&](auto keyword) { return demand.uses(keyword); });
    };
    ParserSettings settings = setting_rows.read(section);
    if (settings.no_reassemble && !section["encryption-handling"].has_value())
        settings.encryption = Encryption::bypass;
    settings.computes_ja3 =
        is_on(settings.ja3, uses_any({"ja3.hash", "ja3.string", "ja3s.hash", "ja3s.string"}));
    settings.follows_to_the_end = uses_any({"tls.events", "tls.hooks", "tls.scripts", "ssl_state"});
    return [settings](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<RecordParser>(memory, memory, settings, connection);
    };
}

}  // namespace hornbill::tls
