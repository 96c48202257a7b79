#pragma once

#include "app/common/message.h"

namespace hornbill::websocket {

inline constexpr auto event_names =
    std::to_array<std::string_view>({"skip_end_of_payload", "reassembly_limit_reached"});
inline constexpr auto frame_names = std::to_array<std::string_view>({"header", "pdu", "data"});

inline constexpr std::uint8_t final_flag = 0x80;
inline constexpr std::uint8_t compressed_flag = 0x40;  // RFC 7692, section 6

// What RFC 6455 calls a frame. The last one of a message holds the payload of all of it.
struct Pdu final : LoneMessage {
    Pdu(Memory& memory, Direction direction) : LoneMessage{memory, direction}, payload{memory} {}

    bool is_final() const { return (flags & final_flag) != 0; }
    bool is_compressed() const { return (flags & compressed_flag) != 0; }
    bool is_control() const { return opcode >= 8; }
    void raise(Named<event_names> event) { Transaction::raise(event); }

    ByteBuffer payload;  // unmasked; empty if nothing reads it
    std::optional<std::uint32_t> mask;
    std::uint8_t flags = 0;
    std::uint8_t opcode = 0;
};

}  // namespace hornbill::websocket
