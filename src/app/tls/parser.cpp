#include "app/tls/parser.h"

#include <algorithm>

#include "app/tls/decryptor.h"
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
    RecordParser(Memory& memory, const ParserSettings& settings, const Connection& connection)
        : settings_{settings},
          previous_protocol_{connection.previous_protocol},
          service_port_{connection.service_port},
          handshake_{memory, settings.computes_ja3} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        Session* session = conversation.opened() == 0
                               ? &conversation.open<Session>(previous_protocol_)
                               : conversation.find<Session>(0);
        if (session == nullptr) {
            conversation.requests.stop_parsing = true;
            return {.used = bytes.size()};
        }
        if (is_lost_[direction]) return {.used = bytes.size()};
        Record& record = records_[direction];
        session->now = conversation.now;
        if (!record.is_open) session->state = State::other;
        // Both directions see the state and the events, and the state lasts only until more comes.
        if (!has_told_all(*session)) session->notes.changed = {true, true};

        Call call{*session, conversation, direction, Cursor{bytes}};
        Step step = Step::done;
        while (step == Step::done && !call.in.empty())
            step = record.is_open ? read_body(call, record) : read_header(call, record);
        if (step == Step::failed) return Parsed::failure();

        // A message that is half there may yet ask for the client's certificate.
        if (!record.is_open || record.is(Content::application_data)) settle(*session, conversation);
        const std::size_t needed = record.is_open ? record.missing : call.in.remaining() + 1;
        return {.used = bytes.size() - call.in.remaining(),
                .needed = step == Step::waits ? needed : 0};
    }

    void retry(Conversation& conversation) override { open_held_records(conversation, false); }

    // The other direction can still be decrypted.
    bool skip_gap(Conversation& conversation, Direction direction,
                  std::uint64_t /*size*/) override {
        auto* session = conversation.find<Session>(0);
        if (session == nullptr || !(decryptor_ || may_decrypt(conversation))) return false;
        const bool goes_on = decryptor_ != nullptr;
        if (!goes_on) start_decrypting(conversation);
        decryptor_->give_up(direction, EngineLimit{"missing_bytes"});
        if (!goes_on) {
            decryptor_.reset();
            return false;
        }
        is_lost_[direction] = true;
        settle(*session, conversation);
        return true;
    }

    void finish(Conversation& conversation, Direction direction, Bytes /*unused*/) override {
        open_held_records(conversation, true);
        if (decryptor_ && conversation.cut_short) conversation.carried->is_cut[direction] = true;
        if (auto* session = conversation.find<Session>(0)) session->reach(direction, session_over);
    }

private:
    enum class Step : std::uint8_t { done, waits, failed };

    struct Call {
        Session& session;
        Conversation& conversation;
        Direction direction;
        Cursor in;
        Requests& requests = conversation.requests;
        Frames& frames = conversation.frames;

        Step fail(Event event) const {
            session.report(event);
            return Step::failed;
        }
    };

    // The record that one direction is in, once its header has been read.
    struct Record {
        bool is(Content content) const { return !is_ssl2 && Content{type} == content; }

        std::uint16_t missing = 0;
        Version version{};
        std::uint8_t type = 0;
        bool is_open = false;
        bool is_ssl2 = false;
        bool needs_body = false;  // otherwise its bytes are passed over as they come
        bool is_to_decrypt = false;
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
        const bool is_protected =
            content == Content::application_data || content == Content::change_cipher_spec;
        if (is_protected && may_decrypt(call.conversation)) start_decrypting(call.conversation);
        record = {.missing = size,
                  .version = version,
                  .type = static_cast<std::uint8_t>(content),
                  .is_open = true,
                  .needs_body = needs_body(call.session, content, size),
                  .is_to_decrypt = decryptor_ && decryptor_->wants(call.direction, content)};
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
        if (record.is(Content::application_data)) note_application_data(call);
        if ((record.needs_body || record.is_to_decrypt) && call.in.remaining() < record.missing)
            return Step::waits;
        const Bytes body = call.in.take(std::min<std::size_t>(record.missing, call.in.remaining()));
        record.missing = static_cast<std::uint16_t>(record.missing - body.size());
        if (record.missing > 0) return Step::done;

        record.is_open = false;
        if (record.is_ssl2) return finish_ssl2_record(call, record, body);
        if (record.is_to_decrypt && decryptor_)
            decryptor_->take(call.direction, {Content{record.type}, record.version, body});
        const Step step = finish_record(call, record, body);
        if (step == Step::done) call.requests.inspect_stream[call.direction] = true;
        return step;
    }

    Step finish_record(Call& call, const Record& record, Bytes body) {
        if (record.is(Content::change_cipher_spec)) {
            cipher_changed_ = true;
            if (call.direction == Direction::to_server) end_handshake(call.session, call.direction);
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
        end_handshake(call.session, call.direction);
        if (settings_.encryption == Encryption::track_only ||
            (settings_.encryption == Encryption::bypass && is_decrypting()))
            call.requests.stop_payload_inspection = true;
        bypass_if_due(call.requests);
    }

    // Payload stays visible here: the engine inspects what is pending, and then nothing more. What
    // has been decrypted must first be inspected to its end.
    void bypass_if_due(Requests& requests) const {
        if (carries_data_ && settings_.encryption == Encryption::bypass && !is_decrypting() &&
            !has_decrypted_)
            requests.stop_parsing = requests.bypass = true;
    }

    // As far as can be seen from outside. Decryption may yet show certificates.
    void end_handshake(Session& session, Direction direction) {
        is_encrypted_[direction] = true;
        if (!decryptor_ || !decryptor_->is_in_handshake(direction))
            session.reach(direction, handshake_done);
    }

    // Whether later records mean nothing to the session and its rules.
    bool has_told_all(const Session& session) const {
        return carries_data_ && !settings_.follows_to_the_end &&
               session.has_reached(handshake_done);
    }

    void settle(Session& session, Conversation& conversation) {
        if (decryptor_) {
            has_decrypted_ = decryptor_->has_carried();
            if (!is_decrypting()) decryptor_.reset();
            for (const Direction direction : both_directions)
                if (is_encrypted_[direction]) end_handshake(session, direction);
            bypass_if_due(conversation.requests);
        }
        if (handshake_.has_certificates(session)) session.reach(handshake_done);
        if (has_told_all(session) && conversation.frames.wanted == 0 && !decryptor_)
            conversation.requests.stop_parsing = true;
    }

    // It is tried once.
    bool may_decrypt(const Conversation& conversation) const {
        return settings_.keys != nullptr && !carries_data_ && !conversation.carried &&
               settings_.keys->is_in_use(conversation.serial);
    }
    bool is_decrypting() const { return decryptor_ && !decryptor_->has_given_up(); }

    void start_decrypting(Conversation& conversation) {
        decryptor_ = make_owned<Decryptor>(
            conversation.memory(), conversation, handshake_,
            Decryptor::Options{*settings_.keys, settings_.key_wait, service_port_});
    }

    void open_held_records(Conversation& conversation, bool is_last_chance) {
        if (!decryptor_ || !conversation.carried->is_waiting) return;
        auto* session = conversation.find<Session>(0);
        if (session == nullptr) {
            conversation.carried->is_waiting = false;
            return;
        }
        decryptor_->retry(is_last_chance);
        settle(*session, conversation);
    }

    const ParserSettings& settings_;
    std::string_view previous_protocol_;
    std::uint16_t service_port_;
    bool cipher_changed_ = false;
    bool carries_data_ = false;
    bool has_decrypted_ = false;
    PerDirection<bool> is_encrypted_;
    PerDirection<bool> is_lost_;  // behind a gap
    PerDirection<Record> records_;
    Ssl2Handshake ssl2_;
    HeartbeatWatch heartbeats_;
    HandshakeReader handshake_;
    Owned<Decryptor> decryptor_;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    const auto uses_any = [&](std::initializer_list<std::string_view> keywords) {
        return std::ranges::any_of(keywords, [&](auto keyword) { return demand.uses(keyword); });
    };
    ParserSettings settings = setting_rows.read(section);
    if (settings.no_reassemble && !section["encryption-handling"].has_value())
        settings.encryption = Encryption::bypass;
    settings.keys = demand.keys;
    settings.computes_ja3 =
        is_on(settings.ja3, uses_any({"ja3.hash", "ja3.string", "ja3s.hash", "ja3s.string"}));
    settings.follows_to_the_end = uses_any({"tls.events", "tls.hooks", "tls.scripts", "ssl_state"});
    return [settings](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<RecordParser>(memory, memory, settings, connection);
    };
}

}  // namespace hornbill::tls
