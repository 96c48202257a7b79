#include "app/enip/eve.h"

#include "app/common/names.h"
#include "app/enip/exchange.h"
#include "app/enip/names.h"

namespace hornbill::enip {
namespace {

constexpr Bytes unknown = "unknown-";

void write_path(JsonWriter& json, Bytes path) {
    using enum LogicalSegment::Kind;
    Cursor in{path};
    std::optional<LogicalSegment> segment = LogicalSegment::find(in);
    if (!segment) return;
    std::optional<std::uint32_t> last_class;
    json.open_array("path");
    for (; segment; segment = LogicalSegment::find(in)) {
        json.open();
        switch (segment->kind()) {
            case class_id:
                json.text("segment_type", "class");
                last_class = segment->value;
                break;
            case instance: json.text("segment_type", "instance"); break;
            case attribute: json.text("segment_type", "attribute"); break;
            default: write_name(json, "segment_type", {}, segment->type, unknown);
        }
        json.number("value", segment->value);
        json.close();
    }
    json.close_array();
    if (last_class) write_name(json, "class_name", class_names, *last_class, unknown);
}

void write_cip_fields(JsonWriter& json, const CipMessage& message) {
    write_name(json, "service", service_names, message.service, unknown);
    if (!message.is_response) return write_path(json, message.path);
    write_name(json, "status", cip_status_names, message.status, unknown);
    if (message.extended_status.empty()) return;
    json.hex("status_extended", message.extended_status);
    const auto meaning = name_in(extended_status_names, Cursor{message.extended_status}.le16());
    if (!meaning.empty()) json.text("status_extended_meaning", meaning);
}

// The first message, and those that it lists.
void write_cip(JsonWriter& json, std::span<const CipMessage> messages) {
    if (messages.empty()) return;
    const auto is_listed = [&](std::size_t index) {
        return index < messages.size() && messages[index].place == CipMessage::Place::listed;
    };
    json.open("cip");
    write_cip_fields(json, messages[0]);
    if (is_listed(1)) {
        json.open_array("multiple");
        for (std::size_t index = 1; is_listed(index); ++index) {
            json.open();
            write_cip_fields(json, messages[index]);
            json.close();
        }
        json.close_array();
    }
    json.close();
}

void write_identity(JsonWriter& json, const Identity& identity) {
    json.open("identity");
    json.number("protocol_version", identity.protocol_version);
    json.plain("revision", [&](ByteBuffer& out) {
        append_decimal(out, identity.revision / 256U);
        out.append('.');
        append_decimal(out, identity.revision % 256U);
    });
    write_name(json, "vendor_id", vendor_names, identity.vendor, unknown);
    write_name(json, "device_type", device_type_names, identity.device_type, unknown);
    json.number("product_code", identity.product_code);
    json.number("status", identity.status);
    json.number("serial", identity.serial);
    json.text("product_name", identity.product_name);
    json.number("state", identity.state);
    json.close();
}

void write_message(JsonWriter& json, JsonWriter::Key key, const std::optional<Message>& message) {
    if (!message) return;
    const Header& header = message->header;
    json.open(key);
    write_name(json, "command", command_names, static_cast<unsigned>(header.command), unknown);
    write_name(json, "status", status_names, header.status, unknown);
    if (header.options != 0) json.number("options", header.options);
    if (const auto& registration = message->registration) {
        json.open("register_session");
        json.number("protocol_version", registration->protocol_version);
        json.number("options", registration->options);
        json.close();
    }
    if (const auto& service = message->service) {
        json.open("list_services");
        json.number("protocol_version", service->protocol_version);
        json.number("capabilities", service->capabilities);
        json.text("service_name", service->name);
        json.close();
    }
    if (message->identity) write_identity(json, *message->identity);
    write_cip(json, message->cip);
    json.close();
}

}  // namespace

void describe(JsonWriter& json, const Transaction& transaction) {
    const Exchange& exchange = as_exchange(transaction);
    json.open("enip");
    write_message(json, "request", exchange.messages.to_server);
    write_message(json, "response", exchange.messages.to_client);
    json.close();
}

}  // namespace hornbill::enip
