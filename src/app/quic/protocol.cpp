#include "app/quic/protocol.h"

#include "app/common/fields.h"
#include "app/quic/eve.h"
#include "app/quic/packet.h"
#include "app/quic/parser.h"
#include "base/encoding.h"

namespace hornbill::quic {
namespace {

using Instance = std::optional<Bytes>;

// Nearly anything could be a short header, so it is the port that tells.
Recognition recognise(const Sample& sample) {
    return sample.likely && read_header(sample.bytes) ? Recognition::yes : Recognition::no;
}

Instance unless_empty(Bytes bytes) { return bytes.empty() ? Instance{} : bytes; }

Instance read_version(const Transaction& transaction, const BufferRequest& request) {
    const Packet& packet = as_packet(transaction);
    if (!packet.has_long_header) return std::nullopt;
    append_big_endian(request.scratch, static_cast<std::uint32_t>(packet.version), 4);
    return request.scratch.view();
}

template <ByteBuffer tls::Ja3::* field>
Instance read_ja3(const Transaction& transaction, const BufferRequest& /*request*/) {
    return unless_empty((as_packet(transaction).ja3.*field).view());
}

Instance read_ja4(const Transaction& transaction, const BufferRequest& /*request*/) {
    return unless_empty(as_packet(transaction).ja4.view());
}

constexpr auto several = StickyBuffer::Shape::multiple;
constexpr Readiness from_client = in_request(message_complete);
constexpr Readiness from_server = in_response(message_complete);

// TLS says what the fingerprints are, and how else they are spelt.
constexpr auto buffers = std::to_array<StickyBuffer>({
    {"quic.version", "The four bytes of the version in a long header", in_any_message,
     read_version},
    {"quic.sni", "The server name that the client asks for", from_client,
     read_field<&Packet::server_name>},
    {"quic.ua", "The user agent of a gQUIC client", from_client, read_field<&Packet::user_agent>},
    {"quic.cyu.hash", "Each CYU fingerprint of a gQUIC client", from_client,
     read_field<&Packet::cyu_hashes>, several},
    {"quic.cyu.string", "Each text that a CYU fingerprint is a hash of", from_client,
     read_field<&Packet::cyu_strings>, several},
    {"ja3.hash", {}, from_client, read_ja3<&tls::Ja3::hash>},
    {"ja3.string", {}, from_client, read_ja3<&tls::Ja3::string>},
    {"ja3s.hash", {}, from_server, read_ja3<&tls::Ja3::hash>},
    {"ja3s.string", {}, from_server, read_ja3<&tls::Ja3::string>},
    {"ja4.hash", {}, from_client, read_ja4},
});

constexpr auto script_libraries = std::to_array<ScriptLibrary>({
    {"ja3"},
});
constexpr auto script_needs =
    std::to_array<ScriptNeed>({{"ja3", from_client}, {"ja3s", from_server}});

}  // namespace

constinit const Protocol protocol{
    .name = "quic",
    .over_udp = true,
    .ports = "[443,80]",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .buffers = buffers,
    .scripts = {.libraries = script_libraries, .needs = script_needs},
    .limits = limit_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_describer,
};

}  // namespace hornbill::quic
