#include "app/dcerpc/pdu.h"

#include <algorithm>

#include "base/encoding.h"

namespace hornbill::dcerpc {
namespace {

// The data representation format label (section 14.1).
struct Formats {
    bool little_endian, known;
};

Formats read_formats(Cursor& in) {
    const std::uint8_t integers_and_characters = in.u8();
    const std::uint8_t floats = in.u8();
    in.skip(2);
    return {(integers_and_characters & 0x10U) != 0,
            (integers_and_characters & 0xeeU) == 0 && floats <= 3};
}

}  // namespace

void append_uuid(ByteBuffer& out, const Uuid& uuid) {
    Cursor in{{uuid.data(), uuid.size()}};
    for (const std::size_t size : {4U, 2U, 2U, 2U, 6U}) {
        append_hex(out, in.take(size));
        if (!in.empty()) out.append('-');
    }
}

Uuid NdrCursor::uuid() {
    Uuid uuid{};
    std::ranges::copy(take(uuid.size()), uuid.begin());
    if (little_endian_) {
        const std::span<char> bytes{uuid};
        std::ranges::reverse(bytes.subspan(0, 4));
        std::ranges::reverse(bytes.subspan(4, 2));
        std::ranges::reverse(bytes.subspan(6, 2));
    }
    return uuid;
}

Direction direction_of(Type type) {
    const bool from_client = type == Type::request || type == Type::bind ||
                             type == Type::alter_context || type == Type::auth3;
    return from_client ? Direction::to_server : Direction::to_client;
}

std::optional<Pdu> read_pdu(Bytes bytes) {
    Cursor start{bytes};
    const std::uint8_t version = start.u8();
    const std::uint8_t minor_version = start.u8();
    const Type type{start.u8()};
    const std::uint8_t flags = start.u8();
    const Formats formats = read_formats(start);
    NdrCursor in{start.rest(), formats.little_endian};
    const std::uint16_t size = in.u16();
    in.skip(2);  // auth_length
    const std::uint32_t call_id = in.u32();
    if (in.overrun()) return std::nullopt;
    return Pdu{.version = version,
               .minor_version = minor_version,
               .type = type,
               .is_first = (flags & 1U) != 0,
               .is_last = (flags & 2U) != 0,
               .little_endian = formats.little_endian,
               .has_known_formats = formats.known,
               .size = size,
               .call_id = call_id,
               .body = after(first(bytes, size), Pdu::header_size)};
}

std::optional<Request> read_request(const Pdu& pdu) {
    NdrCursor in{pdu.body, pdu.little_endian};
    in.skip(4);  // alloc_hint
    const Request request{.context = in.u16(), .opnum = in.u16(), .stub = in.rest()};
    if (in.overrun() || !pdu.is_whole()) return std::nullopt;
    return request;
}

std::optional<Datagram> read_datagram(Bytes bytes) {
    constexpr unsigned last_fragment = 0x02;
    constexpr unsigned fragment = 0x04;
    constexpr unsigned reserved_flags2 = 0xfc;

    Cursor start{bytes};
    if (start.u8() != 4) return std::nullopt;
    Datagram datagram{};
    datagram.type = Type{start.u8()};
    const std::uint8_t flags1 = start.u8();
    const std::uint8_t flags2 = start.u8();
    const Formats formats = read_formats(start);
    NdrCursor in{start.rest(), formats.little_endian};
    in.skip(16);  // object
    datagram.interface = in.uuid();
    // Only its log shows the order of its bytes, and that is Suricata's.
    datagram.activity = NdrCursor{in.take(16), true}.uuid();
    in.skip(4);  // server_boot
    datagram.interface_version = static_cast<std::uint16_t>(in.u32());
    datagram.sequence = in.u32();
    datagram.opnum = in.u16();
    in.skip(4);  // ihint, ahint
    const std::uint16_t size = in.u16();
    const std::uint16_t fragment_number = in.u16();
    in.skip(2);  // auth_proto, serial_lo
    datagram.stub = in.take(size);
    if (in.overrun()) return std::nullopt;
    datagram.is_last = (flags1 & fragment) == 0 || (flags1 & last_fragment) != 0;
    datagram.little_endian = formats.little_endian;
    datagram.is_plausible_start =
        formats.known && fragment_number == 0 && (flags2 & reserved_flags2) == 0;
    return datagram;
}

}  // namespace hornbill::dcerpc
