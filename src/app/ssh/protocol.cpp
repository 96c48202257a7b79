#include "app/ssh/protocol.h"

#include "app/common/limited_text.h"
#include "app/common/openings.h"
#include "app/common/plain_recorder.h"
#include "app/ssh/parser.h"
#include "app/ssh/session.h"
#include "app/tls/keywords.h"

namespace hornbill::ssh {
namespace {

// A server may send other lines before its banner (RFC 4253, section 4.2).
Recognition recognise(const Sample& sample) {
    if (sample.likely && sample.direction == Direction::to_client &&
        sample.bytes.find("\nSSH-") != Bytes::npos)
        return Recognition::yes;
    return opens_with(sample.bytes, {"SSH-"});
}

template <ByteBuffer Peer::* field>
std::optional<Bytes> read_sender(const Transaction& transaction, const BufferRequest& request) {
    const ByteBuffer& value = as_session(transaction).peers[request.direction].*field;
    return value.empty() ? std::nullopt : std::optional{value.view()};
}

constexpr Readiness after_banner{banner_done, banner_done};

constexpr auto buffers = std::to_array<StickyBuffer>({
    {.name = "ssh.proto",
     .help = "The protocol version in the sender's banner",
     .ready = after_banner,
     .read = read_sender<&Peer::protocol_version>,
     .aliases = {"ssh_proto"}},
    {.name = "ssh.software",
     .help = "The software version in the sender's banner",
     .ready = after_banner,
     .read = read_sender<&Peer::software>,
     .aliases = {"ssh_software"}},
    {.name = "ssh.hassh",
     .help = "The client's HASSH fingerprint",
     .ready = in_request(banner_done),
     .read = read_sender<&Peer::hassh>,
     .aliases = {"ssh-hassh"},
     .check_content = tls::check_md5,
     .fold_content = to_lower},
    {.name = "ssh.hassh.string",
     .help = "The text that the client's HASSH fingerprint is a hash of",
     .ready = in_request(banner_done),
     .read = read_sender<&Peer::hassh_string>,
     .aliases = {"ssh-hassh-string"}},
    {.name = "ssh.hassh.server",
     .help = "The server's HASSH fingerprint",
     .ready = in_response(banner_done),
     .read = read_sender<&Peer::hassh>,
     .aliases = {"ssh-hassh-server"},
     .check_content = tls::check_md5,
     .fold_content = to_lower},
    {.name = "ssh.hassh.server.string",
     .help = "The text that the server's HASSH fingerprint is a hash of",
     .ready = in_response(banner_done),
     .read = read_sender<&Peer::hassh_string>,
     .aliases = {"ssh-hassh-server-string"}},
});

void write_peer(JsonWriter& json, JsonWriter::Key role, const Peer& peer) {
    if (peer.protocol_version.empty()) return;
    json.open(role);
    write_limited(json, "proto_version", peer.protocol_version.view(), banner_limit);
    if (!peer.software.empty())
        write_limited(json, "software_version", peer.software.view(), banner_limit);
    if (!peer.hassh.empty()) {
        json.open("hassh");
        json.text("hash", peer.hassh.view());
        json.text("string", peer.hassh_string.view());
        json.close();
    }
    json.close();
}

bool has_banner(const Session& session) {
    return !session.peers.to_server.protocol_version.empty() ||
           !session.peers.to_client.protocol_version.empty();
}

void write_session(JsonWriter& json, const Transaction& transaction) {
    const Session& session = as_session(transaction);
    if (!has_banner(session)) return;
    json.open("ssh");
    write_peer(json, "client", session.peers.to_server);
    write_peer(json, "server", session.peers.to_client);
    json.close();
}

class SessionRecorder final : public Recorder {
public:
    bool due(const Transaction& transaction) const override {
        const Session& session = as_session(transaction);
        return !session.wants_hassh && session.both_are_in(Peer::Phase::key_exchange);
    }

    void write(const Transaction& transaction, RecordSink& sink) const override {
        if (!has_banner(as_session(transaction))) return;
        write_session(sink.begin(Direction::to_server), transaction);
        sink.end();
    }
};

std::unique_ptr<Recorder> make_recorder(const Setting& /*options*/) {
    return std::make_unique<SessionRecorder>();
}

constexpr auto script_libraries = std::to_array<ScriptLibrary>({
    {
        "ssh",
#include "app/ssh/library.lua.inc"
    },
});

}  // namespace

constinit const Protocol protocol{
    .name = "ssh",
    .over_tcp = true,
    .usual_port = 22,
    .recognise = recognise,
    .stages = {client_stages, server_stages},
    .events = event_names,
    .frames = frame_names,
    .buffers = buffers,
    .scripts = {.libraries = script_libraries},
    .limits = limit_rows,
    .settings = setting_rows,
    .configure = configure,
    .make_recorder = make_recorder,
    .make_describer = make_plain_describer<write_session>,
};

}  // namespace hornbill::ssh
