#include "app/mqtt/message.h"

#include "app/mqtt/properties.h"

namespace hornbill::mqtt {
namespace {

// Earlier versions have no properties, and reason codes only in CONNACK and SUBACK.
constexpr std::uint8_t version_5 = 5;

bool read_properties(Cursor& in, std::uint8_t version, Bytes& properties) {
    const std::optional<Bytes> list = version == version_5 ? read_property_list(in) : Bytes{};
    properties = list.value_or(Bytes{});
    return list && !in.overrun();
}

}  // namespace

std::optional<FixedHeader> FixedHeader::read(Cursor& in) {
    const unsigned byte = in.u8();
    const std::optional<std::uint32_t> size = read_variable_integer(in);
    if (!size) return std::nullopt;
    return FixedHeader{static_cast<Type>(byte >> 4U), byte & 0x0fU, *size};
}

std::optional<TopicFilter> TopicFilter::read(Cursor& in, Type type) {
    const TopicFilter filter{read_string(in), type == Type::subscribe ? in.u8() : std::uint8_t{0}};
    return in.overrun() ? std::nullopt : std::optional{filter};
}

bool Message::read_body(Bytes body, std::uint8_t version) {
    body_.assign(body);
    Cursor in{body_.view()};
    const auto read_to_end = [&](Bytes& rest) {
        const bool well_formed = read_properties(in, version, properties);
        rest = in.rest();
        return well_formed;
    };
    switch (header.type) {
        case Type::connect: return read_connect(in);
        case Type::connack:
            session_present = (in.u8() & 1U) != 0;
            reason_code = in.u8();
            return read_properties(in, version, properties);
        case Type::publish:
            topic = read_string(in);
            if (header.qos() > 0) id = in.be16();
            return read_to_end(payload);
        case Type::puback:
        case Type::pubrec:
        case Type::pubrel:
        case Type::pubcomp:
            id = in.be16();
            return !in.overrun() && (version < version_5 || read_outcome(in));
        case Type::subscribe:
            id = in.be16();
            return read_to_end(topic_filters) && TopicFilter::read(in, header.type);
        case Type::unsubscribe: id = in.be16(); return read_to_end(topic_filters);
        case Type::suback:
        case Type::unsuback: id = in.be16(); return read_to_end(reason_codes);
        case Type::disconnect:
            // Suricata's logs and rules take a reason code with nothing after it for 0. Our rules
            // match the true one too.
            if (in.remaining() == 1 && version >= version_5) reason_codes = in.take(1);
            return version < version_5 || read_outcome(in);
        case Type::auth: return read_outcome(in);
        default: return true;
    }
}

bool Message::read_connect(Cursor& in) {
    connect.protocol_name = read_string(in);
    connect.version = in.u8();
    connect.flags = in.u8();
    in.skip(2);  // the keep-alive interval
    if (!read_properties(in, connect.version, properties)) return false;
    connect.client_id = read_string(in);
    if (connect.has(Connect::will_flag)) {
        if (!read_properties(in, connect.version, connect.will_properties)) return false;
        connect.will_topic = read_string(in);
        connect.will_message = read_string(in);
    }
    if (connect.has(Connect::user_name_flag)) connect.user_name = read_string(in);
    if (connect.has(Connect::password_flag)) connect.password = read_string(in);
    return !in.overrun();
}

// The properties may be left out, and then so may a reason code of success (section 3.4.2.1).
bool Message::read_outcome(Cursor& in) {
    reason_code = in.empty() ? std::uint8_t{0} : in.u8();
    return in.empty() || read_properties(in, version_5, properties);
}

}  // namespace hornbill::mqtt
