#include "app/dns/record_json.h"

namespace hornbill::dns {
namespace {

// Data of any other size is no address, and is logged as an empty string.
void write_address(JsonWriter& json, Cursor data) {
    json.plain([&](ByteBuffer& out) {
        if (data.remaining() == 4) {
            append_address(out, Address::read_v4(data));
        } else if (data.remaining() == 16) {
            append_address(out, Address::read_v6(data));
        }
    });
}

void write_soa(JsonWriter& json, const Message& message, const Record& record) {
    Cursor numbers{message[record.data]};
    json.open();
    json.text("mname", message[record.target]);
    if (record.target.truncated) json.flag("mname_truncated", true);
    json.text("rname", message[record.mailbox]);
    if (record.mailbox.truncated) json.flag("rname_truncated", true);
    json.number("serial", numbers.be32());
    json.number("refresh", numbers.be32());
    json.number("retry", numbers.be32());
    json.number("expire", numbers.be32());
    json.number("minimum", numbers.be32());
    json.close();
}

// RFC 2782
void write_srv(JsonWriter& json, Cursor numbers, Bytes target) {
    json.open();
    json.number("priority", numbers.be16());
    json.number("weight", numbers.be16());
    json.number("port", numbers.be16());
    json.text("name", target);
    json.close();
}

// RFC 4255, section 3.1
void write_sshfp(JsonWriter& json, Cursor data) {
    const std::uint8_t algorithm = data.u8();
    const std::uint8_t type = data.u8();
    json.open();
    json.hex("fingerprint", data.rest(), ':');
    json.number("algo", algorithm);
    json.number("type", type);
    json.close();
}

void write_strings(JsonWriter& json, Bytes data) {
    json.open_array();
    for_each_string(data, [&](Bytes string) { json.text(string); });
    json.close_array();
}

void write_options(JsonWriter& json, Bytes data) {
    json.open_array();
    for_each_option(data, [&](std::uint16_t code, Bytes value) {
        json.open();
        json.number("code", code);
        json.hex("data", value);
        json.close();
    });
    json.close_array();
}

}  // namespace

void write_data(JsonWriter& json, const Message& message, const Record& record) {
    const Bytes data = message[record.data];
    switch (record.type) {
        case Type::a:
        case Type::aaaa: write_address(json, Cursor{data}); break;
        case Type::cname:
        case Type::mx:
        case Type::ns:
        case Type::ptr: json.text(message[record.target]); break;
        case Type::soa: write_soa(json, message, record); break;
        case Type::srv: write_srv(json, Cursor{data}, message[record.target]); break;
        case Type::sshfp: write_sshfp(json, Cursor{data}); break;
        case Type::txt: write_strings(json, data); break;
        case Type::opt: write_options(json, data); break;
        default: json.text(data); break;
    }
}

}  // namespace hornbill::dns
