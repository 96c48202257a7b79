#include "app/dhcp/protocol.h"

#include "app/common/fields.h"
#include "app/common/names.h"
#include "app/common/rows.h"
#include "app/dhcp/message.h"

namespace hornbill::dhcp {
namespace {

// As in Suricata, the port and the size decide, so plain BOOTP counts too.
Recognition recognise(const Sample& sample) {
    return sample.likely && sample.bytes.size() >= Message::header_size ? Recognition::yes
                                                                        : Recognition::no;
}

class DatagramParser final : public Parser {
public:
    bool is_blank() const override { return true; }

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (bytes.size() < Message::header_size) return Parsed::failure();
        conversation.open<Message>(direction, bytes);
        return {.used = bytes.size()};
    }
};

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<DatagramParser>(memory);
    };
}

constexpr auto keywords = std::to_array<TransactionKeyword>({
    {"dhcp.leasetime", "The lease time, in seconds", in_any_message,
     compare_field<&Message::lease_time, UINT64_MAX>},
    {"dhcp.rebinding_time", "The rebinding time, in seconds", in_any_message,
     compare_field<&Message::rebinding_time, UINT64_MAX>},
    {"dhcp.renewal_time", "The renewal time, in seconds", in_any_message,
     compare_field<&Message::renewal_time, UINT64_MAX>},
});

constexpr std::uint8_t reply = 2;
constexpr std::uint8_t acknowledgement = 5;
constexpr auto operation_names = std::to_array<NamedValue>({{"request", 1}, {"reply", reply}});
constexpr auto type_names = std::to_array<NamedValue>({{"discover", 1},
                                                       {"offer", 2},
                                                       {"request", 3},
                                                       {"decline", 4},
                                                       {"ack", acknowledgement},
                                                       {"nak", 6},
                                                       {"release", 7},
                                                       {"inform", 8}});
constexpr auto option_names = std::to_array<NamedValue>({{"subnet_mask", 1},
                                                         {"router", 3},
                                                         {"dns_server", 6},
                                                         {"domain", 15},
                                                         {"arp_timeout", 35},
                                                         {"ntp_server", 42},
                                                         {"tftp_server_name", 66},
                                                         {"tftp_server_ip", 150}});

void write_addresses(JsonWriter& json, JsonWriter::Key key, Bytes list) {
    json.open_array(key);
    for (Cursor in{list}; in.remaining() >= 4;)
        json.plain([&](ByteBuffer& out) { append_address(out, Address::read_v4(in)); });
    json.close_array();
}

// Enough to tell which host has an address.
void write_basics(JsonWriter& json, const Message& message) {
    json.text("type", name_or(operation_names, message.operation, "<unknown>"));
    json.number("id", message.exchange_id);
    json.hex("client_mac", message.hardware_address, ':');
    json.address("assigned_ip", message.assigned_address);
    if (message.type) json.text("dhcp_type", name_or(type_names, *message.type, "unknown"));
    if (message.client_id) json.hex("client_id", *message.client_id, ':');
    if (message.host_name && !message.host_name->empty()) json.text("hostname", *message.host_name);
    if (message.renewal_time) json.number("renewal_time", *message.renewal_time);
}

void write_details(JsonWriter& json, const Message& message) {
    json.address("client_ip", message.client_address);
    if (message.operation == reply) {
        json.address("relay_ip", message.relay);
        json.address("next_server_ip", message.next_server);
    }
    if (message.requested_address) json.address("requested_ip", *message.requested_address);
    if (message.subnet_mask) json.address("subnet_mask", *message.subnet_mask);
    if (message.lease_time) json.number("lease_time", *message.lease_time);
    if (message.rebinding_time) json.number("rebinding_time", *message.rebinding_time);
    if (message.routers) write_addresses(json, "routers", *message.routers);
    if (message.dns_servers) write_addresses(json, "dns_servers", *message.dns_servers);
    if (message.vendor_class && !message.vendor_class->empty())
        json.text("vendor_class_identifier", *message.vendor_class);
    if (!message.requested_options) return;
    json.open_array("params");
    for (const char code : *message.requested_options)
        if (const std::string_view name = name_in(option_names, octet(code)); !name.empty())
            json.text(name);
    json.close_array();
}

class MessageRecorder final : public Recorder {
public:
    explicit MessageRecorder(bool extended) : extended_{extended} {}

    void write(const Transaction& transaction, RecordSink& sink) const override {
        const auto& message = static_cast<const Message&>(transaction);
        if (!extended_ && message.type != acknowledgement) return;
        JsonWriter& json = sink.begin(sink.packet_direction());
        json.open("dhcp");
        write_basics(json, message);
        if (extended_) write_details(json, message);
        json.close();
        sink.end();
    }

private:
    bool extended_;
};

std::unique_ptr<Recorder> make_recorder(const Setting& options) {
    return std::make_unique<MessageRecorder>(extended_rows.read(options).extended);
}

}  // namespace

constinit const Protocol protocol{
    .name = "dhcp",
    .over_udp = true,
    .ports = "[67,68]",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .keywords = keywords,
    .record_settings = extended_rows,
    .configure = configure,
    .make_recorder = make_recorder,
};

}  // namespace hornbill::dhcp
