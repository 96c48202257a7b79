#include "app/rdp/message.h"

#include <algorithm>

#include "base/text.h"

namespace hornbill::rdp {
namespace {

// X.224, section 13.
constexpr unsigned connection_confirm = 0xd;
constexpr unsigned connection_request = 0xe;
constexpr Bytes last_data_header = "\x02\xf0\x80";

// The tags of T.125's Connect-Initial and Connect-Response.
constexpr Bytes connect_initial = "\x7f\x65";
constexpr Bytes connect_response = "\x7f\x66";

// The client's blocks follow this H.221 key, with a length in packed encoding (X.691, 11.9).
std::optional<Payload> read_connect_request(Bytes request) {
    constexpr Bytes client_key = "Duca";
    const std::size_t at = request.find(client_key);
    if (at == Bytes::npos) return std::nullopt;
    Cursor in{after(request, at + client_key.size())};
    std::size_t size = in.u8();
    if (size > INT8_MAX) size = (size & 0x3fU) << 8U | in.u8();
    return Payload{Kind::connect_request, first(in.rest(), size)};
}

// Each later field overrides those before it.
std::optional<std::uint32_t> color_depth_of(unsigned first_code, unsigned later_code,
                                            unsigned bits) {
    constexpr unsigned lowest_code = 0xca00;
    constexpr auto depths = std::to_array<std::uint32_t>({4, 8, 15, 16, 24});
    if (std::ranges::count(depths, bits) > 0) return bits;
    for (const unsigned code : {later_code, first_code})
        if (code - lowest_code < depths.size()) return depths[code - lowest_code];
    return std::nullopt;
}

// A value out of range is to be ignored, and so are those after it.
void read_screen(Cursor& in, ClientCore& core) {
    const auto keep = [&](std::optional<std::uint32_t>& field, std::uint32_t value,
                          std::uint32_t lowest, std::uint32_t highest, std::uint32_t step = 1) {
        if (!in.overrun() && value >= lowest && value <= highest && (value - lowest) % step == 0)
            field = value;
        return field.has_value();
    };
    if (keep(core.physical_width, in.le32(), 10, 10'000) &&
        keep(core.physical_height, in.le32(), 10, 10'000) &&
        keep(core.orientation, in.le16(), 0, 270, 90) && keep(core.scale, in.le32(), 100, 500))
        keep(core.device_scale, in.le32(), 100, 180, 40);
}

}  // namespace

std::optional<Payload> read_packet(Bytes content, Direction direction) {
    const bool from_client = direction == Direction::to_server;
    if (consume(content, last_data_header)) {
        if (!content.starts_with(from_client ? connect_initial : connect_response))
            return std::nullopt;
        return from_client ? read_connect_request(content) : Payload{Kind::connect_response, {}};
    }
    Cursor in{content};
    Cursor header{in.take(in.u8())};
    const unsigned code = header.u8() >> 4U;
    header.skip(4);  // both references
    const unsigned class_and_options = header.u8();
    if (header.overrun() || class_and_options != 0 ||
        code != (from_client ? connection_request : connection_confirm))
        return std::nullopt;
    return Payload{from_client ? Kind::initial_request : Kind::initial_response, header.rest()};
}

// RFC 5246, section 7.4.2.
std::optional<Payload> read_certificates(Bytes handshake) {
    constexpr unsigned certificate = 11;
    for (Cursor in{handshake}; !in.empty();) {
        const unsigned type = in.u8();
        Cursor body{in.take(in.be24())};
        const Bytes list = body.take(body.be24());
        if (type == certificate && !body.overrun()) return Payload{Kind::tls_handshake, list};
    }
    return std::nullopt;
}

Greeting read_greeting(Bytes payload) {
    constexpr Bytes line_end = "\r\n";
    constexpr unsigned negotiation_size = 8;
    Greeting greeting;
    // The line is a cookie, or a token for a load balancer.
    const std::size_t end = payload.starts_with("Cookie: ") ? payload.find(line_end) : Bytes::npos;
    if (end != Bytes::npos) {
        if (Bytes line = first(payload, end); consume(line, "Cookie: mstshash="))
            greeting.cookie = line;
        payload = after(payload, end + line_end.size());
    }
    Cursor in{payload};
    Negotiation negotiation{.type = Negotiation::Type{in.u8()}, .flags = in.u8()};
    const unsigned size = in.le16();
    negotiation.value = in.le32();
    if (!in.overrun() && size == negotiation_size) greeting.negotiation = negotiation;
    return greeting;
}

std::optional<ClientCore> read_client_core(Bytes block) {
    Cursor in{block};
    ClientCore core{.version = in.le32(), .width = in.le16(), .height = in.le16()};
    const unsigned first_depth_code = in.le16();
    in.skip(2);  // SASSequence
    core.keyboard_layout = in.le32();
    core.build = in.le32();
    core.name = in.take(32);
    core.keyboard_type = in.le32();
    core.keyboard_subtype = in.le32();
    core.function_keys = in.le32();
    core.input_method = in.take(64);
    if (in.overrun()) return std::nullopt;

    const unsigned later_depth_code = in.le16();
    if (const std::uint16_t id = in.le16(); !in.overrun()) core.product_id = id;
    core.serial_number = in.le32();
    core.color_depth = color_depth_of(first_depth_code, later_depth_code, in.le16());
    in.skip(2);  // supportedColorDepths
    core.capabilities = in.le16();
    core.digital_product_id = in.take(64);
    core.connection_type = in.u8();
    in.skip(5);  // padding and serverSelectedProtocol
    read_screen(in, core);
    return core;
}

}  // namespace hornbill::rdp
