#include "app/tls/protocol.h"

#include "app/tls/eve.h"
#include "app/tls/export.h"
#include "app/tls/keywords.h"
#include "app/tls/log_line.h"
#include "app/tls/parser.h"
#include "app/tls/recognition.h"
#include "app/tls/record.h"
#include "app/tls/session.h"
#include "base/text.h"

namespace hornbill::tls {
namespace {

using Instance = std::optional<Bytes>;

const Peer& sender(const Transaction& transaction, const BufferRequest& request) {
    return as_session(transaction).peers[request.direction];
}

Instance unless_empty(Bytes bytes) { return bytes.empty() ? Instance{} : bytes; }

Instance read_sni(const Transaction& transaction, const BufferRequest& request) {
    return unless_empty(sender(transaction, request).hello.server_name.view());
}

Instance read_alpn(const Transaction& transaction, const BufferRequest& request) {
    return sender(transaction, request).hello.protocols.find(request.index);
}

template <std::size_t start, std::size_t end>
Instance read_random(const Transaction& transaction, const BufferRequest& request) {
    return unless_empty(after(first(sender(transaction, request).hello.random.view(), end), start));
}

template <ByteBuffer Certificate::* field>
Instance read_certificate(const Transaction& transaction, const BufferRequest& request) {
    const std::optional<Certificate>& certificate = sender(transaction, request).certificate;
    return certificate ? ((*certificate).*field).view() : Instance{};
}

Instance read_alternative_name(const Transaction& transaction, const BufferRequest& request) {
    const std::optional<Certificate>& certificate = sender(transaction, request).certificate;
    return certificate ? certificate->alternative_names.find(request.index) : Instance{};
}

Instance read_chain(const Transaction& transaction, const BufferRequest& request) {
    return sender(transaction, request).chain.find(request.index);
}

template <ByteBuffer Ja3::* field>
Instance read_ja3(const Transaction& transaction, const BufferRequest& request) {
    return unless_empty((sender(transaction, request).ja3.*field).view());
}

Instance read_ja4(const Transaction& transaction, const BufferRequest& request) {
    append_ja4(request.scratch, sender(transaction, request).hello);
    return request.scratch.view();
}

constexpr auto several = StickyBuffer::Shape::multiple;
constexpr Readiness in_client_hello = in_request(hello_seen.to_server);
constexpr Readiness in_server_hello = in_response(hello_seen.to_client);
constexpr Readiness in_server_certificates = in_response(certificates_seen.to_client);
constexpr std::size_t random_time_size = 4;

constexpr auto buffers = std::to_array<StickyBuffer>({
    {.name = "tls.sni",
     .help = "The server name that the client asks for",
     .ready = in_client_hello,
     .read = read_sni,
     .aliases = {"tls_sni"}},
    {"tls.alpn", "Each application protocol that a hello names", hello_seen, read_alpn, several},
    {"tls.random", "The 32 random bytes of a hello", hello_seen,
     read_random<0, Hello::random_size>},
    {"tls.random_time", "The first 4 of a hello's random bytes", hello_seen,
     read_random<0, random_time_size>},
    {"tls.random_bytes", "The last 28 of a hello's random bytes", hello_seen,
     read_random<random_time_size, Hello::random_size>},
    {.name = "tls.cert_subject",
     .help = "The subject of the sender's certificate",
     .ready = certificates_seen,
     .read = read_certificate<&Certificate::subject>,
     .aliases = {"tls_cert_subject"}},
    {.name = "tls.cert_issuer",
     .help = "The issuer of the sender's certificate",
     .ready = certificates_seen,
     .read = read_certificate<&Certificate::issuer>,
     .aliases = {"tls_cert_issuer"}},
    {.name = "tls.cert_serial",
     .help = "The serial number of the sender's certificate, as 0A:1B",
     .ready = certificates_seen,
     .read = read_certificate<&Certificate::serial>,
     .aliases = {"tls_cert_serial"},
     .check_content = check_serial,
     .fold_content = to_upper},
    {.name = "tls.cert_fingerprint",
     .help = "The SHA-1 of the sender's certificate, as 0a:1b",
     .ready = certificates_seen,
     .read = read_certificate<&Certificate::fingerprint>,
     .aliases = {"tls_cert_fingerprint"},
     .check_content = check_fingerprint,
     .fold_content = to_lower},
    {"tls.subjectaltname", "Each alternative name in the server's certificate",
     in_server_certificates, read_alternative_name, several},
    {"tls.certs", "Each certificate of the sender's chain, in DER", certificates_seen, read_chain,
     several},
    {.name = "ja3.hash",
     .help = "The client's JA3 fingerprint",
     .ready = in_client_hello,
     .read = read_ja3<&Ja3::hash>,
     .aliases = {"ja3_hash"},
     .check_content = check_md5,
     .fold_content = to_lower,
     .disabled_by = "ja3-fingerprints"},
    {.name = "ja3.string",
     .help = "The text that the JA3 fingerprint is a hash of",
     .ready = in_client_hello,
     .read = read_ja3<&Ja3::string>,
     .aliases = {"ja3_string"},
     .disabled_by = "ja3-fingerprints"},
    {.name = "ja3s.hash",
     .help = "The server's JA3S fingerprint",
     .ready = in_server_hello,
     .read = read_ja3<&Ja3::hash>,
     .check_content = check_md5,
     .fold_content = to_lower,
     .disabled_by = "ja3-fingerprints"},
    {.name = "ja3s.string",
     .help = "The text that the JA3S fingerprint is a hash of",
     .ready = in_server_hello,
     .read = read_ja3<&Ja3::string>,
     .disabled_by = "ja3-fingerprints"},
    {.name = "ja4.hash",
     .help = "The client's JA4 fingerprint",
     .ready = in_client_hello,
     .read = read_ja4,
     .aliases = {"ja4_hash"},
     .disabled_by = "ja4-fingerprints"},
});

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"tls.version", "The sender's version: 1.0 to 1.3, or a number such as 0x7f12", from_the_start,
     compile_tls_version},
    {"ssl_version", "The sender's version is among these: sslv2, sslv3, tls1.0 to tls1.3",
     from_the_start, compile_ssl_version},
    {"ssl_state", "The latest handshake message is among these, such as client_hello",
     from_the_start, compile_ssl_state},
    {"tls.subject", "The certificate's subject contains this text", certificates_seen,
     compile_subject},
    {"tls.issuerdn", "The certificate's issuer contains this text", certificates_seen,
     compile_issuer},
    {"tls.fingerprint", "The certificate has this SHA-1 fingerprint", certificates_seen,
     compile_fingerprint},
    {"tls_cert_notbefore", "When the server's certificate becomes valid", in_server_certificates,
     compile_not_before},
    {"tls_cert_notafter", "When the server's certificate expires", in_server_certificates,
     compile_not_after},
    {"tls_cert_expired", "The server's certificate has expired", in_server_certificates,
     compile_expired},
    {"tls_cert_valid", "The server's certificate has not expired", in_server_certificates,
     compile_valid},
    {"tls.cert_chain_len", "How many certificates the server sent", in_server_certificates,
     compile_chain_length},
});

constexpr auto script_libraries = std::to_array<ScriptLibrary>({
    {
        "tls",
#include "app/tls/library.lua.inc"
    },
    {
        "ja3",
#include "app/tls/ja3.lua.inc"
    },
});
constexpr auto script_needs = std::to_array<ScriptNeed>(
    {{"ja3", in_client_hello}, {"ja3s", in_response(after_server_hello_done)}});

}  // namespace

constinit const Protocol protocol{
    .name = "tls",
    .over_tcp = true,
    .ports = "443",
    .client_speaks_first = true,
    .recognise = recognise,
    .stages = {client_stages, server_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .keywords = keywords,
    .scripts = {.libraries = script_libraries,
                .needs = script_needs,
                .describe_details = describe_peers,
                .shows_newest = true},
    .limits = limit_rows,
    .settings = setting_rows,
    .record_settings = record_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
    .export_certificates = export_certificates,
    .make_line_writer = make_line_writer,
};

}  // namespace hornbill::tls
