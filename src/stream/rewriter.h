#pragma once

#include <optional>

#include "stream/tcp_session.h"

namespace hornbill {

// Inline, a segment that repeats a part of the stream with other bytes is given those that came
// first, so that the receiver can get only what has been inspected.
class Rewriter {
public:
    // The packet as it should be, until the next call. Null if it is so already.
    const Layer* rewrite(const Packet& packet, const TcpSession& session, Direction direction);

private:
    ByteBuffer bytes_;
    Layer layer_;
};

}  // namespace hornbill
