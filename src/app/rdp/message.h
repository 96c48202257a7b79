// The messages that open a connection (MS-RDPBCGR, section 2.2.1).
#pragma once

#include <optional>

#include "app/common/message.h"
#include "base/cursor.h"

namespace hornbill::rdp {

enum class Kind : std::uint8_t {
    initial_request,
    initial_response,
    connect_request,
    connect_response,
    tls_handshake,
};

struct Payload {
    Kind kind;
    // The variable part of an X.224 request or confirmation, the data blocks of a connect request,
    // or a list of certificates.
    Bytes bytes;
};

// These take the content of a TPKT packet and of a TLS handshake record. None if it holds nothing
// that is logged.
std::optional<Payload> read_packet(Bytes content, Direction direction);
std::optional<Payload> read_certificates(Bytes handshake);

// Sections 2.2.1.1.1, 2.2.1.2.1 and 2.2.1.2.2.
struct Negotiation {
    enum class Type : std::uint8_t { none, request, response, failure };

    Type type = Type::none;
    std::uint8_t flags = 0;
    std::uint32_t value = 0;  // protocols, or the reason of a failure
};

struct Greeting {
    std::optional<Bytes> cookie;
    Negotiation negotiation;
};

// Reads the payload of an initial request or response.
Greeting read_greeting(Bytes payload);

// Section 2.2.1.3.2. Texts are UTF-16, padded with zeros.
struct ClientCore {
    std::uint32_t version = 0;
    std::uint16_t width = 0, height = 0;
    std::optional<std::uint32_t> color_depth;
    std::uint32_t keyboard_layout = 0, build = 0;
    Bytes name;
    std::uint32_t keyboard_type = 0, keyboard_subtype = 0, function_keys = 0;
    Bytes input_method;
    // The block may end before any of these.
    std::optional<std::uint32_t> product_id;
    std::uint32_t serial_number = 0;
    std::uint16_t capabilities = 0;
    Bytes digital_product_id;
    std::uint8_t connection_type = 0;
    std::optional<std::uint32_t> physical_width, physical_height, orientation, scale, device_scale;
};

// None if the block is too short.
std::optional<ClientCore> read_client_core(Bytes block);

struct Message final : LoneMessage {
    Message(Memory& memory, Direction direction, const Payload& read)
        : LoneMessage{memory, direction}, kind{read.kind}, payload{memory, read.bytes} {}

    Kind kind;
    ByteBuffer payload;
};

}  // namespace hornbill::rdp
