// The wire format of DCE 1.1 RPC (The Open Group's C706, chapter 12).
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/byte_buffer.h"
#include "base/cursor.h"
#include "base/direction.h"

namespace hornbill::dcerpc {

// Its bytes are in the order in which it is written as text.
using Uuid = std::array<char, 16>;

void append_uuid(ByteBuffer& out, const Uuid& uuid);

// A cursor for numbers in the byte order that their sender chose.
class NdrCursor : public Cursor {
public:
    NdrCursor(Bytes bytes, bool little_endian) : Cursor{bytes}, little_endian_{little_endian} {}

    std::uint16_t u16() { return little_endian_ ? le16() : be16(); }
    std::uint32_t u32() { return little_endian_ ? le32() : be32(); }
    Uuid uuid();

private:
    bool little_endian_;
};

enum class Type : std::uint8_t {
    request = 0,
    response = 2,
    bind = 11,
    bind_ack = 12,
    alter_context = 14,
    alter_context_response = 15,
    auth3 = 16,
    highest = 20,
};

// Which end sends it.
Direction direction_of(Type type);

// A connection-oriented PDU (section 12.6).
struct Pdu {
    static constexpr std::size_t header_size = 16;
    // What a request or response has between the header and its stub data.
    static constexpr std::size_t call_header_size = 8;

    std::uint8_t version, minor_version;
    Type type;
    bool is_first, is_last;  // of the fragments of a call
    bool little_endian;
    bool has_known_formats;  // of characters and floating-point numbers
    std::uint16_t size;
    std::uint32_t call_id;
    Bytes body;  // as much of it as is there

    bool is_whole() const { return header_size + body.size() == size; }
    bool can_be_framed() const { return version == 5 && minor_version <= 1 && size >= header_size; }
    bool is_plausible() const {
        return can_be_framed() && has_known_formats && type <= Type::highest;
    }
};

// None if the bytes are fewer than a header.
std::optional<Pdu> read_pdu(Bytes bytes);

struct Request {
    std::uint16_t context, opnum;
    Bytes stub;
};
std::optional<Request> read_request(const Pdu& pdu);

// A connectionless PDU (section 12.5).
struct Datagram {
    Type type;
    bool is_last;
    bool little_endian;
    bool is_plausible_start;  // of a conversation
    Uuid interface, activity;
    std::uint16_t interface_version;
    std::uint32_t sequence;
    std::uint16_t opnum;
    Bytes stub;
};
std::optional<Datagram> read_datagram(Bytes bytes);

}  // namespace hornbill::dcerpc
