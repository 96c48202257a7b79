// What the first byte of a record says, and the names of its parts.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hornbill::tls {

enum class Content : std::uint8_t {
    change_cipher_spec = 20,
    alert = 21,
    handshake = 22,
    application_data = 23,
    heartbeat = 24,
};

// The marks of SSL 2.0. No content type has these bits.
inline constexpr unsigned ssl2_short_header = 0x80;
inline constexpr unsigned ssl2_escape = 0x40;

inline constexpr auto frame_names = std::to_array<std::string_view>(
    {"pdu", "hdr", "data", "alert", "heartbeat", "ssl2.hdr", "ssl2.pdu"});

}  // namespace hornbill::tls
