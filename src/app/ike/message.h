#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "app/common/message.h"
#include "base/cursor.h"

namespace hornbill::ike {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "malformed_data",
    "no_encryption",
    "weak_crypto_enc",
    "weak_crypto_prf",
    "weak_crypto_dh",
    "weak_crypto_auth",
    "weak_crypto_no_dh",
    "weak_crypto_no_auth",
    "invalid_proposal",
    "unknown_proposal",
    "payload_extra_data",
    "multiple_server_proposal",
});
using Event = Named<event_names>;

// Both versions have this (RFC 7296, section 3.1).
struct Header {
    static constexpr std::size_t size = 28;

    static constexpr Header read(Cursor in) {
        return {in.take(8), in.take(8), in.u8(), in.u8(), in.u8(), in.u8(), in.be32(), in.be32()};
    }

    constexpr unsigned major_version() const { return unsigned{version} >> 4U; }
    constexpr unsigned minor_version() const { return version & 0x0fU; }

    Bytes initiator_spi, responder_spi;
    std::uint8_t first_payload, version, exchange_type, flags;
    std::uint32_t message_id, length;
};

// A link in a chain of payloads, proposals or transforms (RFC 7296, section 3.2).
struct Payload {
    // No value, and nothing is taken, if the bytes do not start with a whole one.
    static constexpr std::optional<Payload> take(Bytes& chain) {
        constexpr std::size_t header_size = 4;
        Cursor in{chain};
        const std::uint8_t next = in.u8();
        in.skip(1);
        const std::size_t size = in.be16();
        if (size < header_size || size > chain.size()) return std::nullopt;
        chain.remove_prefix(size);
        return Payload{next, in.take(size - header_size)};
    }

    std::uint8_t next_type;
    Bytes body;
};

// Version 1: what a peer has sent.
struct Offer {
    explicit Offer(Memory& memory) : key_exchange{memory}, nonce{memory} {}

    ByteBuffer key_exchange, nonce;
};

// Version 1: what the messages so far have settled.
struct Negotiation {
    explicit Negotiation(Memory& memory)
        : offers{Offer{memory}, Offer{memory}}, chosen_attributes{memory} {}

    std::optional<std::uint32_t> domain;  // of interpretation
    PerDirection<Offer> offers;
    ByteBuffer chosen_attributes;  // of the server's first transform
};

// Version 2: one algorithm of each kind (RFC 7296, section 3.3.2).
struct Algorithms {
    std::optional<std::uint16_t> encryption, prf, integrity, group, sequence_numbers;
};

// One datagram.
struct Message final : LoneMessage {
    Message(Memory& memory, Direction direction, Bytes bytes)
        : LoneMessage{memory, direction},
          datagram{memory, bytes},
          header{Header::read(Cursor{datagram.view()})},
          payload_types{&memory},
          transforms{&memory},
          vendor_ids{&memory},
          negotiation{memory},
          notifications{&memory} {}

    Bytes payloads() const { return after(datagram.view(), Header::size); }

    ByteBuffer datagram;
    Header header;
    PoolVector<std::uint8_t> payload_types;

    // Version 1
    bool encrypted = false;
    std::optional<Bytes> key_exchange, nonce;
    PoolVector<Bytes> transforms;  // the attributes of each
    PoolVector<Bytes> vendor_ids;
    Negotiation negotiation;  // after this message

    // Version 2
    PoolVector<std::uint16_t> notifications;
    Algorithms chosen;    // by this message
    Algorithms in_force;  // after it
};

inline const Message& as_message(const Transaction& transaction) {
    return static_cast<const Message&>(transaction);
}

}  // namespace hornbill::ike
