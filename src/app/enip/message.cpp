#include "app/enip/message.h"

namespace hornbill::enip {

Header Header::read(Bytes wire) {
    Cursor in{wire};
    return {.command = Command{in.le16()},
            .length = in.le16(),
            .session = in.le32(),
            .status = in.le32(),
            .context = in.le64(),
            .options = in.le32()};
}

Message::Message(Memory& memory, Bytes bytes)
    : wire{memory, bytes}, header{Header::read(bytes)}, items{&memory}, cip{&memory} {
    Cursor in{after(wire.view(), Header::size)};
    switch (header.command) {
        case Command::register_session:
            registration = {.protocol_version = in.le16(), .options = in.le16()};
            if (in.overrun()) registration.reset();
            break;
        case Command::list_services:
        case Command::list_identity:
        case Command::list_interfaces:
            if (!in.empty()) read_items(in);  // a request has none
            break;
        case Command::send_rr_data:
        case Command::send_unit_data:
            in.skip(6);  // the interface and a timeout
            read_items(in);
            break;
        default: break;
    }
    is_malformed = is_malformed || in.overrun();
}

// The common packet format (section 2-6).
void Message::read_items(Cursor& in) {
    for (unsigned count = in.le16(); count > 0; --count) {
        const Bytes start = in.rest();
        const std::uint16_t type = in.le16();
        const Bytes content = in.take(in.le16());
        if (in.overrun()) return;
        items.push_back({first(start, start.size() - in.remaining())});
        if (!read_item(type, Cursor{content})) is_malformed = true;
    }
}

bool Message::read_item(std::uint16_t type, Cursor in) {
    constexpr std::uint16_t identity_item = 0x0c, connected_data = 0xb1, unconnected_data = 0xb2,
                            service_item = 0x100;
    if (type == identity_item && header.command == Command::list_identity && !identity) {
        identity = {.protocol_version = in.le16(),
                    .socket_address = in.take(16),
                    .vendor = in.le16(),
                    .device_type = in.le16(),
                    .product_code = in.le16(),
                    .revision = in.be16(),
                    .status = in.le16(),
                    .serial = in.le32(),
                    .product_name = in.take(in.u8()),
                    .state = in.u8()};
        if (in.overrun()) identity.reset();
    } else if (type == service_item && header.command == Command::list_services && !service) {
        service = {.protocol_version = in.le16(), .capabilities = in.le16(), .name = in.take(16)};
        if (in.overrun()) service.reset();
    } else if (type == connected_data || type == unconnected_data) {
        if (type == connected_data) sequence = in.le16();
        items.back().cip = in.rest();
        return read_cip(in.rest(), cip);
    }
    return !in.overrun();
}

// The two directions of a connection have different ids, so those are of no help.
bool Message::answers(const Message& request) const {
    return header.command == request.header.command &&
           (header.session == request.header.session ||
            header.command == Command::register_session) &&
           (!sequence || !request.sequence || sequence == request.sequence);
}

}  // namespace hornbill::enip
