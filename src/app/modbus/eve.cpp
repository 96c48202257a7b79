#include "app/modbus/eve.h"

#include "app/common/names.h"
#include "app/modbus/exchange.h"

namespace hornbill::modbus {
namespace {

constexpr auto access_names = std::to_array<NamedValue>({
    {"READ", access::read},
    {"WRITE", access::write},
    {"DISCRETES", access::discretes},
    {"COILS", access::coils},
    {"INPUT", access::input},
    {"HOLDING", access::holding},
    {"SINGLE", access::single},
    {"MULTIPLE", access::multiple},
    {"WRITE_SINGLE", access::write | access::single},
    {"WRITE_MULTIPLE", access::write | access::multiple},
});

constexpr auto category_names = std::to_array<NamedValue>({
    {"PUBLIC_ASSIGNED", category::assigned},
    {"PUBLIC_UNASSIGNED", category::unassigned},
    {"USER_DEFINED", category::user},
    {"RESERVED", category::reserved},
});

constexpr auto fault_names = std::to_array<NamedValue>({
    {"DATA_VALUE", fault::value},
    {"DATA_LENGTH", fault::length},
    {"EXC_CODE", fault::exception_code},
    {"FUNC_CODE", fault::function_code},
    {"PROTO_ID", fault::protocol_id},
});

void write_flags(JsonWriter& json, JsonWriter::Key key, std::span<const NamedValue> names,
                 unsigned flags) {
    json.plain(key, [&](ByteBuffer& out) {
        if (flags == 0) out.append("NONE");
        Bytes separator;
        for (const auto& [name, bits] : names) {
            if ((flags & bits) != bits) continue;
            out.append(separator);
            out.append(name);
            separator = " | ";
        }
    });
}

void write_subcode(JsonWriter& json, JsonWriter::Key key, const Message& message,
                   std::span<const NamedValue> names, std::string_view fallback) {
    json.open(key);
    json.number("raw", message.subcode);
    json.text("code", name_or(names, message.subcode, fallback));
    if (message.form != Message::Form::exception) json.text("data", message.data);
    json.close();
}

void write_access(JsonWriter& json, const Message& message) {
    if (message.read) {
        json.open("read");
        json.number("address", message.read->address);
        json.number("quantity", message.read->quantity);
        json.close();
    }
    if (!message.written) return;
    json.open("write");
    json.number("address", message.written->address);
    if (message.form == Message::Form::write_multiple) {
        json.number("quantity", message.written->quantity);
        json.text("data", message.data);
    } else if (message.form == Message::Form::write_mask) {
        json.number("and_mask", message.word);
        json.number("or_mask", message.or_mask);
    } else {
        json.number("data", message.word);
    }
    json.close();
}

void write_body(JsonWriter& json, const Message& message) {
    using enum Message::Form;
    switch (message.form) {
        case bytes: return json.text("data", message.data);
        case exception:
            return write_subcode(json, "exception", message, exception_names, "Unknown");
        case diagnostic:
            return write_subcode(json, "diagnostic", message, diagnostic_names, "Reserved");
        case interface: return write_subcode(json, "mei", message, interface_names, "Unknown");
        case read_response:
            json.open("read");
            json.text("data", message.data);
            return json.close();
        default: return write_access(json, message);
    }
}

void write_message(JsonWriter& json, JsonWriter::Key key, const std::optional<Message>& message) {
    if (!message) return;
    json.open(key);
    json.number("transaction_id", message->header.transaction_id);
    json.number("protocol_id", message->header.protocol_id);
    json.number("unit_id", message->unit);
    json.number("function_raw", message->code);
    json.text("function_code",
              name_or(function_names, static_cast<unsigned>(message->function()), "Unknown"));
    write_flags(json, "access_type", access_names, message->access());
    write_flags(json, "category", category_names, message->category());
    write_flags(json, "error_flags", fault_names, message->faults);
    write_body(json, *message);
    json.close();
}

}  // namespace

void describe(JsonWriter& json, const Transaction& transaction) {
    const Exchange& exchange = as_exchange(transaction);
    json.open("modbus");
    json.number("id", exchange.id + 1);
    write_message(json, "request", exchange.messages.to_server);
    write_message(json, "response", exchange.messages.to_client);
    json.close();
}

}  // namespace hornbill::modbus
