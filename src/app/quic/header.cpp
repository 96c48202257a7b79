#include "app/quic/header.h"

#include <array>

namespace hornbill::quic {
namespace {

constexpr unsigned long_form = 0x80;
constexpr unsigned fixed_bit = 0x40;
constexpr std::size_t gquic_hash_size = 12;

// The "public header" of gQUIC up to Q043.
void read_public_header(unsigned flags, Cursor& in, Header& header) {
    constexpr std::array<std::size_t, 4> number_sizes{1, 2, 4, 6};
    const bool has_version = (flags & 0x01U) != 0;
    const bool has_nonce = (flags & 0x04U) != 0;
    const bool has_id = (flags & 0x08U) != 0;
    if (has_id) header.destination_id = in.take(8);
    if (has_nonce && !has_id) in.skip(32);
    if (has_version) {
        header.type = PacketType::initial;
        header.version = Version{in.be32()};
    }
    in.skip(number_sizes[flags >> 4U & 3U]);
    if (has_id) in.skip(gquic_hash_size);
}

std::optional<PacketType> long_type(unsigned flags, Version version) {
    using enum PacketType;
    if (version == Version::negotiation) return other_long;
    if (is_gquic(version) && version != Version::q046) {
        if (flags < 0xfc) return std::nullopt;
        return std::array{other_long, other_long, retry, initial}[flags & 3U];
    }
    const unsigned code = flags >> 4U & 3U;
    if (version == Version::v2) return std::array{retry, initial, other_long, other_long}[code];
    return std::array{initial, other_long, other_long, retry}[code];
}

void read_gquic_long_header(Cursor& in, Header& header) {
    const auto id_size = [](unsigned code) { return code == 0 ? 0 : code + 3; };
    const unsigned sizes = in.u8();
    header.destination_id = in.take(id_size(sizes >> 4U));
    in.skip(id_size(sizes & 0xfU));
    if (header.type == PacketType::initial) in.skip(4 + gquic_hash_size);
}

}  // namespace

std::optional<Header> read_header(Bytes datagram) {
    Cursor in{datagram};
    const unsigned flags = in.u8();
    Header header{.is_long = (flags & long_form) != 0};
    std::optional<std::uint64_t> size;
    if (header.is_long) {
        header.version = Version{in.be32()};
        const std::optional<PacketType> type = long_type(flags, header.version);
        if (!type) return std::nullopt;
        header.type = *type;
        if (is_gquic(header.version)) {
            read_gquic_long_header(in, header);
        } else {
            header.destination_id = in.take(in.u8());
            in.skip(in.u8());
            if (header.type == PacketType::initial) {
                in.skip(read_varint(in));  // the token
                size = read_varint(in);
            }
        }
    } else if ((flags & fixed_bit) == 0) {
        read_public_header(flags, in, header);
    }
    header.bytes = first(datagram, datagram.size() - in.remaining());
    header.payload = in.take(size.value_or(in.remaining()));
    return in.overrun() ? std::nullopt : std::optional{header};
}

}  // namespace hornbill::quic
