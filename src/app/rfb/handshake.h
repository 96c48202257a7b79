#pragma once

#include <cstdint>
#include <optional>

#include "app/common/message.h"

namespace hornbill::rfb {

inline constexpr auto event_names =
    std::to_array<std::string_view>({"unimplemented_security_type", "unknown_security_result",
                                     "malformed_message", "confused_state"});
using Event = Named<event_names>;

inline constexpr auto frame_names = std::to_array<std::string_view>({"pdu"});

// "RFB 003.008\n" (RFC 6143, section 7.1.1)
inline constexpr std::size_t version_size = 12;
constexpr std::optional<Bytes> read_version(Bytes message) {
    if (!message.starts_with("RFB ") || message[7] != '.' || !message.ends_with('\n'))
        return std::nullopt;
    return message.substr(4, 7);
}

// RFC 6143, section 7.1.2
enum class Security : std::uint32_t { refused = 0, none = 1, vnc = 2 };

// RFC 6143, section 7.4
struct PixelFormat {
    std::uint8_t bits_per_pixel, depth, big_endian, true_colour;
    std::uint16_t red_max, green_max, blue_max;
    std::uint8_t red_shift, green_shift, blue_shift;
};

struct Framebuffer {
    std::uint16_t width, height;
    PixelFormat format;
};

// A connection's only transaction.
struct Handshake final : Transaction {
    explicit Handshake(Memory& memory)
        : Transaction{memory},
          versions{ByteBuffer{memory}, ByteBuffer{memory}},
          challenge{memory},
          response{memory} {}

    PerDirection<ByteBuffer> versions;  // such as 003.008, by the direction in which each is sent
    std::optional<Security> security;
    ByteBuffer challenge, response;
    std::optional<std::uint32_t> security_result;
    std::optional<ByteBuffer> failure_reason;
    std::optional<bool> shared;
    std::optional<Framebuffer> framebuffer;
    std::optional<ByteBuffer> desktop_name;
};

}  // namespace hornbill::rfb
