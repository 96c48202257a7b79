// The headers of QUIC (RFC 9000, section 17) and of gQUIC, as far as they are not protected.
#pragma once

#include <optional>

#include "base/cursor.h"

namespace hornbill::quic {

// As on the wire, so any other number is a version too.
enum class Version : std::uint32_t {
    negotiation = 0,
    v1 = 1,
    q039 = 0x51303339,
    q043 = 0x51303433,
    q044 = 0x51303434,
    q045 = 0x51303435,
    q046 = 0x51303436,
    q050 = 0x51303530,
    v2 = 0x6b3343cf,
    mvfst = 0xfaceb002,
    draft_23 = 0xff000017,
    draft_29 = 0xff00001d,
    draft_33 = 0xff000021,
    draft_34 = 0xff000022,
};

// Those that have a long header of their own kind, and send their first packets in the clear.
constexpr bool is_gquic(Version version) {
    return version >= Version::q043 && version <= Version::q046;
}

enum class PacketType : std::uint8_t {
    initial,
    retry,
    other_long,  // version negotiation, handshake or 0-RTT
    data,        // it has no version, and nothing that can be read
};

struct Header {
    PacketType type = PacketType::data;
    Version version = Version::negotiation;
    bool is_long = false;
    Bytes destination_id{};
    Bytes bytes{};    // of the header
    Bytes payload{};  // only an Initial packet can end before its datagram does
};

// Of the packet at the front of a datagram.
std::optional<Header> read_header(Bytes datagram);

// RFC 9000, section 16
constexpr std::uint64_t read_varint(Cursor& in) {
    const std::uint8_t first_byte = in.u8();
    std::uint64_t value = first_byte & 0x3fU;
    for (const char byte : in.take((1U << (first_byte >> 6U)) - 1))
        value = value << 8U | octet(byte);
    return value;
}

}  // namespace hornbill::quic
