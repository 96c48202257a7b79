#include "app/tls/eve.h"

#include <algorithm>

#include "app/tls/date.h"
#include "app/tls/session.h"
#include "base/text.h"
#include "codec/base64.h"

namespace hornbill::tls {
namespace {

constexpr Fields make_fields(std::initializer_list<Named<field_names>> names) {
    Fields fields;
    for (const Named<field_names> name : names) fields.raise(name);
    return fields;
}

constexpr Fields basic_fields = make_fields({"subject", "issuer", "subjectaltname"});
constexpr Fields extended_fields = make_fields(
    {"subject", "issuer", "subjectaltname", "serial", "fingerprint", "sni", "version", "not_before",
     "not_after", "ja3", "ja3s", "ja4", "client_alpns", "server_alpns", "client"});

void write_texts(JsonWriter& json, JsonWriter::Key key, const ByteList& texts) {
    if (texts.empty()) return;
    json.open_array(key);
    for (std::size_t i = 0; i < texts.size(); ++i) json.text(texts[i]);
    json.close_array();
}

void write_codes(JsonWriter& json, JsonWriter::Key key, const Codes& codes) {
    if (codes.empty()) return;
    json.open_array(key);
    for (const std::uint16_t code : codes) json.number(code);
    json.close_array();
}

void write_date(JsonWriter& json, JsonWriter::Key key, std::int64_t date) {
    json.plain(key, [&](ByteBuffer& out) { append_date(out, date); });
}

void write_version(JsonWriter& json, Version version) {
    json.plain("version", [&](ByteBuffer& out) { append_version(out, version); });
}

void write_chain(JsonWriter& json, const ByteList& chain) {
    json.open_array("chain");
    for (std::size_t i = 0; i < chain.size(); ++i)
        json.plain([&](ByteBuffer& out) { append_base64(out, chain[i]); });
    json.close_array();
}

void write_ja3(JsonWriter& json, JsonWriter::Key key, const Ja3& ja3) {
    if (ja3.string.empty()) return;
    json.open(key);
    json.text("hash", ja3.hash.view());
    json.text("string", ja3.string.view());
    json.close();
}

void write_handshake(JsonWriter& json, JsonWriter::Key key, const Hello& hello) {
    if (hello.legacy_version == Version::unknown) return;
    json.open(key);
    write_version(json, hello.highest_version());
    if (hello.role == Role::client) {
        write_codes(json, "ciphers", hello.ciphers);
    } else {
        json.number("cipher", hello.ciphers.empty() ? 0 : hello.ciphers.front());
    }
    write_codes(json, "exts", hello.extensions);
    if (hello.role == Role::client) write_codes(json, "sig_algs", hello.signature_algorithms);
    json.close();
}

void write_server_identity(JsonWriter& json, const Certificate& certificate, Fields fields) {
    if (fields.has("subject")) json.text("subject", certificate.subject.view());
    if (fields.has("issuer")) json.text("issuerdn", certificate.issuer.view());
    if (fields.has("subjectaltname"))
        write_texts(json, "subjectaltname", certificate.alternative_names);
    if (fields.has("serial")) json.text("serial", certificate.serial.view());
    if (fields.has("fingerprint")) json.text("fingerprint", certificate.fingerprint.view());
}

void write_client(JsonWriter& json, const Peer& client, Fields fields) {
    if (!client.certificate) return;
    const Certificate& certificate = *client.certificate;
    json.open("client");
    json.text("subject", certificate.subject.view());
    json.text("issuerdn", certificate.issuer.view());
    json.text("fingerprint", certificate.fingerprint.view());
    json.text("serial", certificate.serial.view());
    write_date(json, "notbefore", certificate.not_before);
    write_date(json, "notafter", certificate.not_after);
    if (fields.has("client_certificate")) json.base64("certificate", client.chain[0]);
    if (fields.has("client_chain")) write_chain(json, client.chain);
    json.close();
}

void write_hellos(JsonWriter& json, const Peer& client, const Peer& server, Fields fields) {
    if (fields.has("ja3")) write_ja3(json, "ja3", client.ja3);
    if (fields.has("ja3s")) write_ja3(json, "ja3s", server.ja3);
    if (fields.has("ja4"))
        json.plain("ja4", [&](ByteBuffer& out) { append_ja4(out, client.hello); });
    if (fields.has("client_alpns")) write_texts(json, "client_alpns", client.hello.protocols);
    if (fields.has("server_alpns")) write_texts(json, "server_alpns", server.hello.protocols);
    if (fields.has("client_handshake")) write_handshake(json, "client_handshake", client.hello);
    if (fields.has("server_handshake")) write_handshake(json, "server_handshake", server.hello);
}

// The members of the `tls` object, in Suricata's order.
void write_fields(JsonWriter& json, const Session& session, Fields fields) {
    const Peer& client = session.client();
    const Peer& server = session.server();
    if (server.certificate) {
        write_server_identity(json, *server.certificate, fields);
    } else if (fields.has("session_resumed") && session.is_resumed()) {
        json.flag("session_resumed", true);
    }
    if (fields.has("sni") && !client.hello.server_name.empty())
        json.text("sni", client.hello.server_name.view());
    if (fields.has("version")) write_version(json, session.version());
    if (server.certificate) {
        if (fields.has("not_before")) write_date(json, "notbefore", server.certificate->not_before);
        if (fields.has("not_after")) write_date(json, "notafter", server.certificate->not_after);
        if (fields.has("certificate")) json.base64("certificate", server.chain[0]);
        if (fields.has("chain")) write_chain(json, server.chain);
    }
    write_hellos(json, client, server, fields);
    if (fields.has("client")) write_client(json, client, fields);
}

class TlsRecorder final : public Recorder {
public:
    // As in Suricata, an entry without any options leaves resumed sessions out.
    explicit TlsRecorder(const LogOptions& options)
        : fields_{options.custom.value_or(options.extended ? extended_fields : basic_fields)},
          logs_resumed_{options.logs_resumed} {
        if (logs_resumed_) fields_.raise("session_resumed");
    }

    bool due(const Transaction& transaction) const override {
        return as_session(transaction).has_reached(handshake_done);
    }

    void write(const Transaction& transaction, RecordSink& sink) const override {
        const Session& session = as_session(transaction);
        if (!session.is_worth_logging(logs_resumed_)) return;
        JsonWriter& json = sink.begin(Direction::to_server);
        json.open("tls");
        write_fields(json, session, fields_);
        if (!session.previous_protocol.empty()) json.text("from_proto", session.previous_protocol);
        json.close();
        sink.end();
    }

private:
    Fields fields_;
    bool logs_resumed_;
};

}  // namespace

Fields read_fields(const Setting& list) {
    Fields fields;
    for (const std::string& name : list.texts()) {
        const auto* known = std::ranges::find(field_names, lowercase(name));
        if (known == field_names.end()) list.refuse("'" + name + "' is not a field of TLS");
        fields.insert(static_cast<std::size_t>(known - field_names.begin()));
    }
    if (fields.has("client_certificate") || fields.has("client_chain")) fields.raise("client");
    return fields;
}

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    LogOptions read{.logs_resumed = !options.children().empty()};
    record_rows.fill(read, options);
    return std::make_unique<TlsRecorder>(read);
}

Describer make_describer(const Setting& /*alert_options*/) {
    return [](JsonWriter& json, const Transaction& transaction) {
        json.open("tls");
        write_fields(json, as_session(transaction), extended_fields);
        json.close();
    };
}

void describe_peers(JsonWriter& json, const Transaction& transaction) {
    for (const Direction direction : both_directions) {
        const Peer& peer = as_session(transaction).peers[direction];
        json.key(direction == Direction::to_server ? "client" : "server");
        json.open();
        write_version(json, peer.version);
        if (peer.certificate) {
            json.raw("not_before", std::to_string(peer.certificate->not_before));
            json.raw("not_after", std::to_string(peer.certificate->not_after));
        }
        json.close();
    }
}

}  // namespace hornbill::tls
