#include "app/dhcp/message.h"

namespace hornbill::dhcp {
namespace {

// RFC 2132
enum class Option : std::uint8_t {
    pad = 0,
    subnet_mask = 1,
    routers = 3,
    dns_servers = 6,
    host_name = 12,
    requested_address = 50,
    lease_time = 51,
    message_type = 53,
    requested_options = 55,
    renewal_time = 58,
    rebinding_time = 59,
    vendor_class = 60,
    client_id = 61,
    end = 255,
};

}  // namespace

Message::Message(Memory& memory, Direction direction, Bytes datagram)
    : LoneMessage{memory, direction}, datagram_{memory, datagram} {
    constexpr std::size_t hardware_field_size = 16;
    Cursor in{datagram_.view()};
    operation = in.u8();
    in.skip(1);  // the type of hardware
    const std::uint8_t hardware_size = in.u8();
    in.skip(1);  // hops
    exchange_id = in.be32();
    in.skip(4);  // seconds and flags
    client_address = Address::read_v4(in);
    assigned_address = Address::read_v4(in);
    next_server = Address::read_v4(in);
    relay = Address::read_v4(in);
    hardware_address = first(in.take(hardware_field_size), hardware_size);
    read_options(Cursor{after(datagram_.view(), header_size)});
}

void Message::read_options(Cursor in) {
    while (!in.empty()) {
        const std::uint8_t code = in.u8();
        if (Option{code} == Option::end) return;
        if (Option{code} == Option::pad) continue;
        const Bytes value = in.take(in.u8());
        if (!in.overrun() && !read_option(code, value)) raise(Event{"malformed_options"});
    }
    raise(Event{"truncated_options"});
}

bool Message::read_option(std::uint8_t code, Bytes value) {
    const auto keep = [](auto& field, auto content, bool fits = true) {
        if (fits && !field) field = content;
        return fits;
    };
    const std::uint32_t word = Cursor{value}.be32();
    const bool is_word = value.size() == sizeof word;
    switch (Option{code}) {
        case Option::message_type: return keep(type, Cursor{value}.u8(), !value.empty());
        case Option::lease_time: return keep(lease_time, word, is_word);
        case Option::renewal_time: return keep(renewal_time, word, is_word);
        case Option::rebinding_time: return keep(rebinding_time, word, is_word);
        case Option::subnet_mask: return keep(subnet_mask, Address::v4(word), is_word);
        case Option::requested_address: return keep(requested_address, Address::v4(word), is_word);
        case Option::routers: return keep(routers, value);
        case Option::dns_servers: return keep(dns_servers, value);
        case Option::host_name: return keep(host_name, value);
        case Option::vendor_class: return keep(vendor_class, value);
        case Option::requested_options: return keep(requested_options, value);
        // Its first byte is a type of hardware.
        case Option::client_id: return keep(client_id, after(value, 1), value.size() > 1);
        default: return true;
    }
}

}  // namespace hornbill::dhcp
