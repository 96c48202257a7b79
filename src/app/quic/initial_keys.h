// The protection of Initial packets, whose keys anyone can derive (RFC 9001, section 5).
#pragma once

#include <optional>

#include "app/quic/header.h"
#include "base/byte_buffer.h"
#include "base/direction.h"
#include "codec/hmac.h"

namespace hornbill::quic {

class InitialKeys {
public:
    // From the client's first Initial packet. None for a version whose salt is unknown.
    static std::optional<InitialKeys> derive(const Header& header);

    // Puts the packet's frames in `plain`. Returns false if it is not authentic.
    bool open(Direction direction, const Header& header, ByteBuffer& plain) const;

private:
    // Each is used only as far as its algorithm needs.
    struct Keys {
        Hmac::Tag packet, nonce, header;
    };

    PerDirection<Keys> keys_;
};

}  // namespace hornbill::quic
