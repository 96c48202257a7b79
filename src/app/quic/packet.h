#pragma once

#include "app/common/byte_list.h"
#include "app/common/message.h"
#include "app/quic/header.h"
#include "app/tls/fingerprint.h"

namespace hornbill::quic {

inline constexpr auto event_names = std::to_array<std::string_view>(
    {"failed_decrypt", "error_on_data", "error_on_header", "crypto_frag_too_long"});

// A packet that names its version, up to its sender's hello. The one that completes the hello has
// all that the hello says.
struct Packet final : LoneMessage {
    Packet(Memory& memory, Direction direction, const Header& header)
        : LoneMessage{memory, direction},
          cyu_strings{memory},
          cyu_hashes{memory},
          ja3{memory},
          ja4{memory},
          extensions{memory},
          version{header.version},
          has_long_header{header.is_long} {}

    Memory& memory() const { return extensions.memory(); }
    void raise(Named<event_names> event) { Transaction::raise(event); }

    std::optional<ByteBuffer> server_name;
    // Of gQUIC.
    std::optional<ByteBuffer> user_agent;
    ByteList cyu_strings, cyu_hashes;
    // Of TLS.
    tls::Ja3 ja3;
    ByteBuffer ja4;
    ByteBuffer extensions;  // as they were sent

    Version version;
    bool has_long_header;
};

inline const Packet& as_packet(const Transaction& transaction) {
    return static_cast<const Packet&>(transaction);
}

}  // namespace hornbill::quic
