#include "app/bittorrent_dht/protocol.h"

#include "app/bittorrent_dht/bencode.h"
#include "app/common/message.h"
#include "app/common/plain_recorder.h"

namespace hornbill::bittorrent_dht {
namespace {

constexpr auto event_names = std::to_array<std::string_view>({"malformed_packet"});

constexpr std::size_t node_id_size = 20;
constexpr std::size_t ipv4_size = 4, ipv6_size = 16, port_size = 2;

// One datagram: a query, a response or an error.
struct Message final : LoneMessage {
    Message(Memory& memory, Direction direction, Bytes bytes)
        : LoneMessage{memory, direction}, datagram{memory, bytes} {
        Bytes rest = datagram.view();
        root = Value::take(rest);
        kind = root["y"].string().value_or("");
        if (!has_members_of_its_kind()) kind = {};
        if (kind.empty() || !root["t"].string()) raise(Named<event_names>{"malformed_packet"});
    }

    bool has_members_of_its_kind() const {
        if (kind == "q") return root["q"].string() && root["a"]["id"].string();
        if (kind == "r") return root["r"]["id"].string().has_value();
        Bytes error = root["e"].items();
        return kind == "e" && Value::take(error).number() && Value::take(error).string();
    }

    ByteBuffer datagram;
    Value root;
    Bytes kind;  // empty if the message lacks what its kind must have
};

// A query starts with its arguments, and they with the sender's id.
Recognition recognise(const Sample& sample) {
    return sample.bytes.starts_with("d1:ad2:id20:") ? Recognition::yes : Recognition::no;
}

class DatagramParser final : public Parser {
public:
    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        // Peers also transfer data between the same ports (BEP 29).
        constexpr auto openings = std::to_array<Bytes>({"d1:ad", "d1:rd", "d1:el", "d2:ip"});
        if (std::ranges::count(openings, first(bytes, openings[0].size())) == 0)
            return {.used = bytes.size()};
        if (!conversation.open<Message>(direction, bytes).events.empty()) return Parsed::failure();
        return {.used = bytes.size()};
    }
};

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<DatagramParser>(memory);
    };
}

void write_hex(JsonWriter& json, JsonWriter::Key key, Value value) {
    if (const std::optional<Bytes> bytes = value.string()) json.hex(key, *bytes);
}

void write_number(JsonWriter& json, JsonWriter::Key key, Value value) {
    if (const std::optional<std::uint64_t> number = value.number()) json.number(key, *number);
}

void write_endpoint(JsonWriter& json, Cursor& in, std::size_t address_size) {
    json.address("ip", address_size == ipv4_size ? Address::read_v4(in) : Address::read_v6(in));
    json.number("port", in.be16());
}

void write_nodes(JsonWriter& json, JsonWriter::Key key, Value nodes, std::size_t address_size) {
    const std::size_t node_size = node_id_size + address_size + port_size;
    Cursor in{nodes.string().value_or("")};
    if (in.remaining() < node_size) return;
    json.open_array(key);
    while (in.remaining() >= node_size) {
        json.open();
        json.hex("id", in.take(node_id_size));
        write_endpoint(json, in, address_size);
        json.close();
    }
    json.close_array();
}

void write_peers(JsonWriter& json, Bytes peers) {
    if (peers.empty()) return;
    json.open_array("values");
    while (!peers.empty()) {
        Cursor in{Value::take(peers).string().value_or("")};
        if (in.remaining() < ipv4_size + port_size) continue;
        json.open();
        write_endpoint(json, in, in.remaining() < ipv6_size + port_size ? ipv4_size : ipv6_size);
        json.close();
    }
    json.close_array();
}

void write_query(JsonWriter& json, Value arguments) {
    json.open("request");
    write_hex(json, "id", arguments["id"]);
    write_hex(json, "target", arguments["target"]);
    write_hex(json, "info_hash", arguments["info_hash"]);
    write_hex(json, "token", arguments["token"]);
    write_number(json, "implied_port", arguments["implied_port"]);
    write_number(json, "port", arguments["port"]);
    json.close();
}

void write_response(JsonWriter& json, Value results) {
    json.open("response");
    write_hex(json, "id", results["id"]);
    write_nodes(json, "nodes", results["nodes"], ipv4_size);
    write_nodes(json, "nodes6", results["nodes6"], ipv6_size);
    write_peers(json, results["values"].items());
    write_hex(json, "token", results["token"]);
    json.close();
}

void write_error(JsonWriter& json, Bytes items) {
    json.open("error");
    write_number(json, "num", Value::take(items));
    json.text("msg", *Value::take(items).string());
    json.close();
}

void write_message(JsonWriter& json, const Transaction& transaction) {
    const auto& message = static_cast<const Message&>(transaction);
    const Value& root = message.root;
    json.open("bittorrent_dht");
    json.hex("transaction_id", root["t"].string().value_or(""));
    write_hex(json, "client_version", root["v"]);
    if (message.kind == "q") {
        json.text("request_type", *root["q"].string());
        write_query(json, root["a"]);
    }
    if (message.kind == "r") write_response(json, root["r"]);
    if (message.kind == "e") write_error(json, root["e"].items());
    json.close();
}

}  // namespace

constinit const Protocol protocol{
    .name = "bittorrent-dht",
    .record_type = "bittorrent_dht",
    .over_udp = true,
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .events = event_names,
    .configure = configure,
    .make_recorder = make_plain_recorder<write_message>,
    .make_describer = make_plain_describer<write_message>,
};

}  // namespace hornbill::bittorrent_dht
