// The handshake of SSL 2.0 (draft-hickman-netscape-ssl-00). Clients of later versions, too, once
// opened with its hello (RFC 5246, appendix E.2).
#pragma once

#include "app/tls/session.h"

namespace hornbill::tls {

class Ssl2Handshake {
public:
    // Whether `read` needs the body of a message of this type.
    static bool needs_body(std::uint8_t type);

    // `body` follows the type. Returns false if it is malformed.
    bool read(Session& session, Direction direction, std::uint8_t type, Bytes body);

    bool is_over() const { return encrypts_.to_server && encrypts_.to_client; }

private:
    PerDirection<bool> encrypts_;
    bool client_has_key_ = false;
};

}  // namespace hornbill::tls
