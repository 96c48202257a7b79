// Watches heartbeats (RFC 6520) for attempts to read a peer's memory (CVE-2014-0160).
#pragma once

#include <optional>
#include <utility>

#include "app/tls/events.h"
#include "base/cursor.h"
#include "base/direction.h"

namespace hornbill::tls {

class HeartbeatWatch {
public:
    // Takes the body of a record.
    Fault check(Direction direction, Bytes body, bool encrypted) {
        constexpr std::uint8_t request = 1;
        constexpr std::uint8_t response = 2;
        constexpr std::size_t least_padding = 16;
        constexpr Event invalid = "INVALID_HEARTBEAT_MESSAGE";

        Cursor in{body};
        const std::uint8_t type = in.u8();
        const std::size_t payload_size = in.be16();
        if (in.overrun()) return std::nullopt;
        if (!encrypted && type != request && type != response) return invalid;
        if (asker_ == direction) return invalid;  // only one may be in flight

        if (std::exchange(asker_, std::nullopt)) {
            // Of an encrypted exchange only the sizes show.
            const bool leaks = encrypted_size_ > 0 && body.size() > encrypted_size_;
            return leaks ? Event{"DATALEAK_HEARTBEAT_MISMATCH"} : Fault{};
        }
        asker_ = direction;
        encrypted_size_ = encrypted ? static_cast<std::uint16_t>(body.size()) : 0;
        if (encrypted) return std::nullopt;
        if (payload_size > in.remaining()) return Event{"OVERFLOW_HEARTBEAT_MESSAGE"};
        return in.remaining() - payload_size < least_padding ? invalid : Fault{};
    }

private:
    std::optional<Direction> asker_;
    std::uint16_t encrypted_size_ = 0;  // of its request
};

}  // namespace hornbill::tls
