#include "app/tls/ssl2.h"

#include "base/cursor.h"

namespace hornbill::tls {
namespace {

enum class Ssl2Message : std::uint8_t {
    error,
    client_hello,
    client_master_key,
    client_finished,
    server_hello,
    server_verify,
    server_finished,
    request_certificate,
    client_certificate,
};

void note_ssl2_hello(Session& session, Direction direction, State state) {
    session.state = state;
    session.peers[direction].said_hello = true;
    session.reach(direction, hello_seen);
}

}  // namespace

bool Ssl2Handshake::needs_body(std::uint8_t type) {
    return Ssl2Message{type} == Ssl2Message::client_hello;
}

bool Ssl2Handshake::read(Session& session, Direction direction, std::uint8_t type, Bytes body) {
    const bool from_client = direction == Direction::to_server;
    switch (Ssl2Message{type}) {
        case Ssl2Message::error: session.report("ERROR_MESSAGE_ENCOUNTERED"); break;
        case Ssl2Message::client_hello: {
            Cursor in{body};
            const std::uint16_t version = in.be16();
            in.skip(2);  // the size of the list of ciphers
            const std::uint16_t session_id_size = in.be16();
            if (in.overrun()) return false;
            session.peers[direction].version = version == 2 ? Version::ssl_2 : Version{version};
            client_has_key_ |= session_id_size == 0;
            note_ssl2_hello(session, direction, State::client_hello);
            break;
        }
        case Ssl2Message::server_hello:
            note_ssl2_hello(session, direction, State::server_hello);
            break;
        case Ssl2Message::client_master_key:
            session.state = State::other;
            client_has_key_ = true;
            break;
        case Ssl2Message::client_certificate:
            if (from_client) session.state = State::client_keyx;
            [[fallthrough]];
        case Ssl2Message::client_finished:
        case Ssl2Message::server_verify:
        case Ssl2Message::server_finished:
        case Ssl2Message::request_certificate:
            encrypts_[direction] |= session.client().said_hello && session.server().said_hello &&
                                    (!from_client || client_has_key_);
            break;
    }
    return true;
}

}  // namespace hornbill::tls
