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

    std::uint32_t length = 0;
    FrameType type{};
    std::uint8_t flags = 0;
    std::uint32_t stream_field = 0;
};

}  // namespace hornbill::http2
