#include "app/rdp/eve.h"

#include "app/common/names.h"
#include "app/rdp/codes.h"
#include "app/rdp/message.h"
#include "app/rdp/windows_names.h"
#include "base/text.h"
#include "codec/ber.h"
#include "codec/utf16.h"

namespace hornbill::rdp {
namespace {

using Key = JsonWriter::Key;
using Names = std::span<const NamedValue>;

constexpr auto kind_names =
    std::to_array<Bytes>({"initial_request", "initial_response", "connect_request",
                          "connect_response", "tls_handshake"});

// Without a name or a fallback, nothing is written.
void write_known(JsonWriter& json, Key key, Names names, std::uint64_t value, Bytes fallback = "") {
    const Bytes name = name_in(names, value);
    if (!name.empty() || !fallback.empty()) json.text(key, name.empty() ? fallback : name);
}

void write_flags(JsonWriter& json, Key key, Names names, unsigned flags) {
    if (flags == 0) return;
    json.open_array(key);
    for (const NamedValue& flag : names)
        if ((flags & flag.value) != 0) json.text(flag.name);
    json.close_array();
}

void write_if_any(JsonWriter& json, Key key, std::optional<std::uint32_t> number) {
    if (number) json.number(key, *number);
}

void write_unless_zero(JsonWriter& json, Key key, std::uint32_t number) {
    if (number != 0) json.number(key, number);
}

void write_padded_text(JsonWriter& json, Key key, Bytes utf16, Memory& memory) {
    ByteBuffer utf8{memory};
    append_utf16(utf8, utf16, std::endian::little);
    if (const Bytes text = cut(utf8.view(), '\0').before; !text.empty()) json.text(key, text);
}

void write_greeting(JsonWriter& json, const Greeting& greeting) {
    if (greeting.cookie) json.text("cookie", *greeting.cookie);
    const auto& [type, flags, value] = greeting.negotiation;
    if (type == Negotiation::Type::request) {
        write_flags(json, "flags", request_flag_names, flags);
    } else if (type == Negotiation::Type::response) {
        write_flags(json, "server_supports", response_flag_names, flags);
        write_known(json, "protocol", security_names, value);
    } else if (type == Negotiation::Type::failure) {
        json.number("error_code", value);
        write_known(json, "reason", failure_names, value);
    }
}

void write_client(JsonWriter& json, const ClientCore& core, Memory& memory) {
    json.open("client");
    write_known(json, "version", version_names, core.version, "unknown");
    json.number("desktop_width", core.width);
    json.number("desktop_height", core.height);
    write_if_any(json, "color_depth", core.color_depth);
    write_known(json, "keyboard_layout", locale_names, core.keyboard_layout, "unknown");
    write_known(json, "build", build_names, core.build, "unknown");
    write_padded_text(json, "client_name", core.name, memory);
    write_known(json, "keyboard_type", keyboard_names, core.keyboard_type);
    write_unless_zero(json, "keyboard_subtype", core.keyboard_subtype);
    write_unless_zero(json, "function_keys", core.function_keys);
    write_padded_text(json, "ime", core.input_method, memory);
    write_if_any(json, "product_id", core.product_id);
    write_unless_zero(json, "serial_number", core.serial_number);
    write_flags(json, "capabilities", capability_names, core.capabilities);
    write_padded_text(json, "id", core.digital_product_id, memory);
    write_known(json, "connection_hint", connection_names, core.connection_type);
    write_if_any(json, "physical_width", core.physical_width);
    write_if_any(json, "physical_height", core.physical_height);
    write_if_any(json, "desktop_orientation", core.orientation);
    write_if_any(json, "scale_factor", core.scale);
    write_if_any(json, "device_scale_factor", core.device_scale);
    json.close();
}

// MS-RDPBCGR, section 2.2.1.3.4.
void write_channels(JsonWriter& json, Bytes block) {
    constexpr std::size_t name_size = 8;
    constexpr std::size_t channel_size = name_size + 4;
    Cursor in{block};
    std::uint32_t count = in.le32();
    if (count == 0) return;
    json.open_array("channels");
    for (; count > 0 && in.remaining() >= channel_size; --count)
        json.text(cut(first(in.take(channel_size), name_size), '\0').before);
    json.close_array();
}

// The first block of a type (section 2.2.1.3.1).
Bytes find_block(Bytes blocks, std::uint16_t wanted) {
    constexpr std::size_t header_size = 4;
    for (Cursor in{blocks}; !in.empty();) {
        const std::uint16_t type = in.le16();
        const std::size_t size = in.le16();
        if (size < header_size) break;
        if (const Bytes block = in.take(size - header_size); type == wanted) return block;
    }
    return {};
}

void write_connect_request(JsonWriter& json, const ByteBuffer& blocks) {
    constexpr std::uint16_t client_core = 0xc001;
    constexpr std::uint16_t client_network = 0xc003;
    if (const auto core = read_client_core(find_block(blocks.view(), client_core)))
        write_client(json, *core, blocks.memory());
    write_channels(json, find_block(blocks.view(), client_network));
}

// In hexadecimal, without leading zeros.
void write_serials(JsonWriter& json, const ByteBuffer& certificates) {
    json.open_array("x509_serials");
    for (Cursor in{certificates.view()}; !in.empty();) {
        ber::Reader fields =
            ber::Reader{in.take(in.be24())}.enter(ber::sequence).enter(ber::sequence);
        fields.take_if(ber::context(0));  // version
        ByteBuffer digits{certificates.memory()};
        append_hex(digits, fields.take(ber::integer));
        if (digits.empty()) continue;
        const std::size_t zeros = std::min(digits.view().find_first_not_of('0'), digits.size() - 1);
        json.text(after(digits.view(), zeros));
    }
    json.close_array();
}

}  // namespace

void describe(JsonWriter& json, const Transaction& transaction) {
    const auto& message = static_cast<const Message&>(transaction);
    json.open("rdp");
    json.number("tx_id", message.id + 1);
    json.text("event_type", kind_names[static_cast<std::size_t>(message.kind)]);
    switch (message.kind) {
        case Kind::initial_request:
        case Kind::initial_response:
            write_greeting(json, read_greeting(message.payload.view()));
            break;
        case Kind::connect_request: write_connect_request(json, message.payload); break;
        case Kind::connect_response: break;
        case Kind::tls_handshake: write_serials(json, message.payload); break;
    }
    json.close();
}

}  // namespace hornbill::rdp
