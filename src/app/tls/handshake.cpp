#include "app/tls/handshake.h"

#include "app/http/codec.h"
#include "app/tls/parser.h"
#include "base/cursor.h"

namespace hornbill::tls {

enum class HandshakeReader::Type : std::uint8_t {
    hello_request = 0,
    client_hello = 1,
    server_hello = 2,
    new_session_ticket = 4,
    encrypted_extensions = 8,
    certificate = 11,
    server_key_exchange = 12,
    certificate_request = 13,
    server_hello_done = 14,
    certificate_verify = 15,
    client_key_exchange = 16,
    finished = 20,
    certificate_url = 21,
    certificate_status = 22,
    compressed_certificate = 25,
};

namespace {

constexpr std::uint8_t message_header_size = 4;

void note_negotiation(Session& session, const Hello& hello) {
    if (hello.role == Role::client) {
        session.may_be_resumed |= hello.has(Extension::session_ticket);
        return;
    }
    const Hello& offer = session.client().hello;
    session.may_be_resumed |=
        !hello.session_id.empty() && hello.session_id.view() == offer.session_id.view();
    session.hides_certificates |=
        hello.has_draft_layout() ||
        (offer.has(Extension::supported_versions) && hello.extension_version > Version::tls_1_2);
}

}  // namespace

bool HandshakeReader::read(Session& session, Direction direction, Bytes fragment) {
    Message& message = messages_[direction];
    while (!fragment.empty()) {
        if (message.header_size < message_header_size) {
            if (!read_header(message, fragment)) return is_known(message.type);
            message.is_read = should_read(message.type);
            message.is_cut = message.is_read && message.missing > longest_message;
            if (message.is_cut) {
                session.report("HANDSHAKE_INVALID_LENGTH");
                session.hit(Limit{"handshake_length"});
            }
        }
        const Bytes part = first(fragment, message.missing);
        fragment.remove_prefix(part.size());
        message.missing -= static_cast<std::uint32_t>(part.size());
        const bool in_one_piece = message.missing == 0 && message.body.empty();
        if (message.is_read && !in_one_piece)
            message.body.append(first(part, longest_message - message.body.size()));

        // The length of an unknown message cannot be trusted beyond its record.
        if (!is_known(message.type)) {
            session.report("INVALID_HANDSHAKE_MESSAGE");
        } else if (message.missing > 0) {
            break;
        } else {
            finish_message(session, direction, in_one_piece ? part : message.body.view());
        }
        message = Message{memory_};
    }
    return true;
}

bool HandshakeReader::is_known(Type type) const {
    if (is_decrypted_ &&
        (type == Type::encrypted_extensions || type == Type::compressed_certificate))
        return true;
    return type <= Type::server_hello || type == Type::new_session_ticket ||
           (type >= Type::certificate && type <= Type::client_key_exchange) ||
           (type >= Type::finished && type <= Type::certificate_status);
}

// The type and a 24-bit length. Returns whether they are complete.
bool HandshakeReader::read_header(Message& message, Bytes& fragment) {
    for (; message.header_size < message_header_size; ++message.header_size) {
        if (fragment.empty()) return false;
        const std::uint8_t byte = octet(fragment.front());
        fragment.remove_prefix(1);
        if (message.header_size == 0) {
            message.type = Type{byte};
        } else {
            message.missing = message.missing << 8U | byte;
        }
    }
    return true;
}

bool HandshakeReader::should_read(Type type) const {
    return type == Type::client_hello || type == Type::server_hello || type == Type::certificate ||
           (is_decrypted_ &&
            (type == Type::encrypted_extensions || type == Type::compressed_certificate));
}

void HandshakeReader::finish_message(Session& session, Direction direction, Bytes body) {
    const bool from_server = direction == Direction::to_client;
    switch (messages_[direction].type) {
        case Type::client_hello:
            session.state = State::client_hello;
            read_hello(session, direction, Role::client, body);
            break;
        case Type::server_hello:
            session.state = State::server_hello;
            read_hello(session, direction, Role::server, body);
            break;
        case Type::certificate:
            read_certificates(session, direction, body);
            session.reach(direction, certificates_seen);
            break;
        case Type::compressed_certificate:
            read_compressed_certificates(session, direction, body);
            session.reach(direction, certificates_seen);
            break;
        case Type::encrypted_extensions:
            if (from_server) read_encrypted_extensions(session, body);
            break;
        case Type::server_key_exchange: session.state = State::server_keyx; break;
        case Type::client_key_exchange: session.state = State::client_keyx; break;
        case Type::certificate_request:
            if (from_server) session.state = State::other;
            certificate_requested_ |= from_server;
            break;
        case Type::server_hello_done:
            if (from_server) session.advance(direction, after_server_hello_done);
            break;
        default: break;
    }
}

void HandshakeReader::read_hello(Session& session, Direction direction, Role role, Bytes body) {
    Hello hello{memory_};
    if (const Fault fault = hello.read(role, body)) session.report(*fault);
    note_negotiation(session, hello);

    Peer& peer = session.peers[direction];
    peer.said_hello = true;
    if (hello.version() != Version::unknown) peer.version = hello.version();
    if (!hello.server_name.empty() && !peer.hello.server_name.empty())
        session.report("MULTIPLE_SNI_EXTENSIONS");
    if (peer.hello.is_whole) return;

    peer.hello = std::move(hello);
    if (!peer.hello.is_whole) return;
    if (computes_ja3_) peer.ja3.compute(peer.hello);
    session.reach(direction, hello_seen);
}

void HandshakeReader::read_encrypted_extensions(Session& session, Bytes body) {
    Hello rest{memory_};
    if (const Fault fault = rest.read_encrypted_extensions(body)) session.report(*fault);
    refuses_early_data_ = !rest.has(Extension::early_data);
    ByteList& protocols = session.peers.to_client.hello.protocols;
    if (!protocols.find(0)) protocols = std::move(rest.protocols);
}

// RFC 8879, section 4
void HandshakeReader::read_compressed_certificates(Session& session, Direction direction,
                                                   Bytes body) {
    constexpr std::array codings{http::Coding::deflate, http::Coding::brotli, http::Coding::zstd};
    if (sent_certificates_[direction]) return;
    Cursor in{body};
    const std::size_t algorithm = in.be16() - std::size_t{1};
    const std::size_t size = in.be24();
    Bytes packed = in.take(in.be24());
    ByteBuffer plain{memory_};
    if (algorithm < codings.size() && packed.size() >= 2)
        http::make_codec(memory_, codings[algorithm], packed, {})
            ->decode(packed, plain, std::min(size, longest_message));
    messages_[direction].is_cut = plain.size() == longest_message;
    if (messages_[direction].is_cut) {
        session.hit(Limit{"handshake_length"});
    } else if (plain.size() != size) {
        session.report("INVALID_CERTIFICATE");
    }
    read_certificates(session, direction, plain.view());
    sent_certificates_[direction] = true;
}

// RFC 5246, section 7.4.2, and RFC 8446, section 4.4.2. The first certificate that can be read
// stands for its sender.
void HandshakeReader::read_certificates(Session& session, Direction direction, Bytes body) {
    Cursor in{body};
    const bool is_cut = messages_[direction].is_cut;
    if (is_decrypted_) in.skip(in.u8());  // the request's context
    const std::size_t size = in.be24();
    Cursor list{is_cut ? first(in.rest(), size) : in.take(size)};
    if (in.overrun() || std::exchange(sent_certificates_[direction], true)) return;

    Peer& peer = session.peers[direction];
    peer.chain_is_cut = is_cut;
    peer.chain.reserve(list.remaining());
    while (!list.empty()) {
        const Bytes der = list.take(list.be24());
        if (is_decrypted_) list.skip(list.be16());  // its extensions
        if (list.overrun()) {
            if (!is_cut) session.report("INVALID_CERTIFICATE");
            return;
        }
        const Fault fault =
            peer.certificate ? Fault{} : peer.certificate.emplace(memory_).read(der);
        if (fault) {
            session.report(*fault);
            peer.certificate.reset();
        } else {
            peer.chain.add(der);
        }
    }
}

}  // namespace hornbill::tls
