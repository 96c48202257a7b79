// How PostgreSQL frames its messages: a letter for the type, and a length that counts itself.
#pragma once

#include <cstdint>

#include "base/cursor.h"
#include "base/direction.h"

namespace hornbill::pgsql {

struct Header {
    // The messages that open a connection have no letter, and their length starts with a zero.
    static constexpr char opening = '\0';

    // The caller checks for an overrun.
    static constexpr Header read(Cursor& in, Direction direction) {
        if (direction == Direction::to_server && in.rest().starts_with(opening))
            return {opening, 4, in.be32()};
        return {static_cast<char>(in.u8()), 5, in.be32()};
    }

    constexpr std::uint32_t body_size() const { return length - 4; }

    // Whether the length leaves room for what the type must have, and no more if that is all.
    constexpr bool has_valid_length(Direction direction) const {
        if (type == 'c') return length == 4;
        if (type == 'd') return length > 4;
        if (direction == Direction::to_server) {
            if (type == 'X') return length == 4;
            if (type == 'f') return length > 4;
            return length >= (type == opening ? 8 : 4);
        }
        switch (type) {
            case 'Z': return length == 5;
            case 'D':
            case 'T': return length >= 6;
            case 'G':
            case 'H': return length >= 7;
            case 'R': return length >= 8;
            case 'A': return length >= 10;
            case 'E':
            case 'N': return length >= 11;
            case 'K': return length >= 12;
            default: return length >= 4;
        }
    }

    char type;
    std::uint8_t size;
    std::uint32_t length;
};

// An opening message starts with the version of the protocol, or with one of these.
inline constexpr std::uint32_t cancel_request = 80877102;
inline constexpr std::uint32_t ssl_request = 80877103;
inline constexpr std::uint32_t gss_encryption_request = 80877104;

constexpr bool is_protocol_version(std::uint32_t code) {
    return code >> 16U >= 1 && code >> 16U <= 3;
}

}  // namespace hornbill::pgsql
