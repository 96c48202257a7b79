// The frames of HTTP/2 (RFC 9113, sections 4 and 6).
#pragma once

#include <cstdint>

#include "base/cursor.h"

namespace hornbill::http2 {

inline constexpr Bytes client_preface = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
inline constexpr std::uint32_t reserved_bit = 0x80000000;

// Any other number is a type too.
enum class FrameType : std::uint8_t {
    data,
    headers,
    priority,
    rst_stream,
    settings,
    push_promise,
    ping,
    goaway,
    window_update,
    continuation,
};

// These may cross the end of their stream (section 5.1).
constexpr bool may_come_late(FrameType type) {
    return type == FrameType::rst_stream || type == FrameType::window_update ||
           type == FrameType::priority;
}

enum class Flag : std::uint8_t {
    end_stream = 0x01,
    end_headers = 0x04,
    padded = 0x08,
    priority = 0x20,
};

struct FrameHeader {
    static constexpr std::size_t size = 9;

    static constexpr FrameHeader read(Cursor& in) {
        return {.length = in.be24(),
                .type = FrameType{in.u8()},
                .flags = in.u8(),
                .stream_field = in.be32()};
    }

    constexpr std::uint32_t stream() const { return stream_field & ~reserved_bit; }
    constexpr bool has(Flag flag) const { return (flags & static_cast<unsigned>(flag)) != 0; }
    constexpr bool carries_fields() const {
        return type == FrameType::headers || type == FrameType::push_promise ||
               type == FrameType::continuation;
    }
    // Whether it is as senders make them, which other bytes hardly are by chance.
    constexpr bool is_typical() const {
        constexpr std::uint32_t usual_longest = 16384;
        const auto fits = [&](unsigned known_flags, bool on_stream) {
            return (flags & ~known_flags) == 0 && on_stream == (stream_field != 0) &&
                   length <= usual_longest && stream_field == stream();
        };
        switch (type) {
            case FrameType::data: return fits(0x09, true) && (length > 0 || flags == 0x01);
            case FrameType::headers: return fits(0x2d, true) && length > 0;
            case FrameType::priority: return fits(0, true) && length == 5;
            case FrameType::rst_stream: return fits(0, true) && length == 4;
            case FrameType::settings: return fits(0x01, false) && length % 6 == 0;
            case FrameType::push_promise: return fits(0x0c, true) && length > 4;
            case FrameType::ping: return fits(0x01, false) && length == 8;
            case FrameType::goaway: return fits(0, false) && length >= 8;
            case FrameType::window_update: return fits(0, stream_field != 0) && length == 4;
            case FrameType::continuation: return fits(0x04, true) && length > 0;
        }
        return false;
    }

    std::uint32_t length = 0;
    FrameType type{};
    std::uint8_t flags = 0;
    std::uint32_t stream_field = 0;
};

}  // namespace hornbill::http2
