#include "app/quic/eve.h"

#include <charconv>

#include "app/common/names.h"
#include "app/quic/hello.h"

namespace hornbill::quic {
namespace {

// Part of IANA's registry of TLS extensions, as logs spell it.
constexpr auto extension_names = std::to_array<NamedValue>({
    {"server_name", 0},
    {"max_fragment_length", 1},
    {"client_certificate_url", 2},
    {"trusted_ca_keys", 3},
    {"truncated_hmac", 4},
    {"status_request", 5},
    {"user_mapping", 6},
    {"client_authz", 7},
    {"server_authz", 8},
    {"cert_type", 9},
    {"supported_groups", 10},
    {"ec_point_formats", 11},
    {"srp", 12},
    {"signature_algorithms", 13},
    {"use_srtp", 14},
    {"heartbeat", 15},
    {"alpn", 16},
    {"status_request_v2", 17},
    {"signed_certificate_timestamp", 18},
    {"client_certificate_type", 19},
    {"server_certificate_type", 20},
    {"padding", 21},
    {"encrypt_then_mac", 22},
    {"extended_master_secret", 23},
    {"token_binding", 24},
    {"cached_info", 25},
    {"tls_lts", 26},
    {"compress_certificate", 27},
    {"record_size_limit", 28},
    {"pwd_protect", 29},
    {"pwd_clear", 30},
    {"password_salt", 31},
    {"ticket_pinning", 32},
    {"tls_cert_with_extern_psk", 33},
    {"delegated_credentials", 34},
    {"session_ticket", 35},
    {"tlmsp", 36},
    {"tlmsp_proxying", 37},
    {"tlmsp_delegate", 38},
    {"supported_ekt_ciphers", 39},
    {"pre_shared_key", 41},
    {"early_data", 42},
    {"supported_versions", 43},
    {"cookie", 44},
    {"psk_key_exchange_modes", 45},
    {"certificate_authorities", 47},
    {"oid_filters", 48},
    {"post_handshake_auth", 49},
    {"signature_algorithms_cert", 50},
    {"key_share", 51},
    {"transparency_info", 52},
    {"connection_id_deprecated", 53},
    {"connection_id", 54},
    {"external_id_hash", 55},
    {"external_session_id", 56},
    {"quic_transport_parameters", 57},
    {"ticket_request", 58},
    {"dnssec_chain", 59},
    {"next_protocol_negotiation", 13172},
    {"renegotiation_info", 65281},
});

constexpr auto tls_version_names = std::to_array<NamedValue>({
    {"Ssl30", 0x0300},
    {"Tls10", 0x0301},
    {"Tls11", 0x0302},
    {"Tls12", 0x0303},
    {"Tls13", 0x0304},
    {"Tls13Draft18", 0x7f12},
    {"Tls13Draft19", 0x7f13},
    {"Tls13Draft20", 0x7f14},
    {"Tls13Draft21", 0x7f15},
    {"Tls13Draft22", 0x7f16},
    {"Tls13Draft23", 0x7f17},
    {"DTls12", 0xfefd},
    {"DTls11", 0xfefe},
    {"DTls10", 0xfeff},
});

void append_hexadecimal(ByteBuffer& out, std::uint32_t value) {
    std::array<char, 8> digits{};
    out.append({digits.begin(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr});
}

void append_version(ByteBuffer& out, Version version) {
    if (version == Version::v2) {
        out.append("v2");
    } else if (version == Version::q039 || is_gquic(version)) {
        append_big_endian(out, static_cast<std::uint32_t>(version), 4);
    } else {
        append_hexadecimal(out, static_cast<std::uint32_t>(version));
    }
}

void append_tls_version(ByteBuffer& out, std::uint16_t code) {
    if (const std::string_view name = name_in(tls_version_names, code); !name.empty()) {
        out.append(name);
        return;
    }
    out.append("TlsVersion(");
    append_decimal(out, code);
    out.append(" / 0x");
    append_hexadecimal(out, code);
    out.append(')');
}

void write_values(JsonWriter& json, tls::Extension type, Bytes data) {
    Cursor list{after(data, 2)};
    const auto write_codes = [&](Bytes codes, auto append) {
        for_each_code(codes, [&](std::uint16_t code) {
            json.plain([&](ByteBuffer& out) { append(out, code); });
        });
    };
    switch (type) {
        case tls::Extension::server_name:
            while (!list.empty()) {
                list.skip(1);  // the kind of name
                json.text(list.take(list.be16()));
            }
            break;
        case tls::Extension::alpn:
            while (!list.empty()) json.text(list.take(list.u8()));
            break;
        case tls::Extension::signature_algorithms: write_codes(list.rest(), append_decimal); break;
        case tls::Extension::supported_versions:
            write_codes(listed_versions(data), append_tls_version);
            break;
        default: break;
    }
}

void write_extension(JsonWriter& json, tls::Extension type, Bytes data) {
    const auto number = static_cast<std::uint16_t>(type);
    json.open();
    if (const std::string_view name = name_in(extension_names, number); !name.empty())
        json.text("name", name);
    json.number("type", number);
    const std::size_t before = json.mark();
    json.open_array("values");
    const std::size_t empty = json.mark();
    write_values(json, type, data);
    if (json.mark() == empty) {
        json.rewind(before);
    } else {
        json.close_array();
    }
    json.close();
}

void write_fingerprint(JsonWriter& json, Bytes hash, Bytes string) {
    json.open();
    json.text("hash", hash);
    json.text("string", string);
    json.close();
}

void write_packet(JsonWriter& json, const Transaction& transaction) {
    const Packet& packet = as_packet(transaction);
    json.open("quic");
    json.plain("version", [&](ByteBuffer& out) { append_version(out, packet.version); });
    if (packet.server_name) json.text("sni", packet.server_name->view());
    if (packet.user_agent) json.text("ua", packet.user_agent->view());
    if (!packet.cyu_hashes.empty()) {
        json.open_array("cyu");
        for (std::size_t index = 0; index < packet.cyu_hashes.size(); ++index)
            write_fingerprint(json, packet.cyu_hashes[index], packet.cyu_strings[index]);
        json.close_array();
    }
    if (!packet.ja3.hash.empty()) {
        json.key(packet.only_direction == Direction::to_server ? "ja3" : "ja3s");
        write_fingerprint(json, packet.ja3.hash.view(), packet.ja3.string.view());
    }
    if (!packet.ja4.empty()) json.text("ja4", packet.ja4.view());
    if (!packet.extensions.empty()) {
        json.open_array("extensions");
        for_each_extension(packet.extensions.view(), [&](tls::Extension type, Bytes data) {
            write_extension(json, type, data);
        });
        json.close_array();
    }
    json.close();
}

class PacketRecorder final : public Recorder {
public:
    void write(const Transaction& transaction, RecordSink& sink) const override {
        write_packet(sink.begin(sink.packet_direction()), transaction);
        sink.end();
    }
};

}  // namespace

std::unique_ptr<Recorder> make_recorder(const Setting& /*options*/) {
    return std::make_unique<PacketRecorder>();
}

Describer make_describer(const Setting& /*alert_options*/) { return write_packet; }

}  // namespace hornbill::quic
