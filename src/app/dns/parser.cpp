#include "app/dns/parser.h"

#include <algorithm>

#include "app/common/blame.h"
#include "app/common/framed_parser.h"
#include "app/dns/transaction.h"

namespace hornbill::dns {
namespace {

// Over TCP a length precedes each message (RFC 1035, section 4.2.2).
constexpr std::size_t length_size = 2;
// Query, inverse query, status, notify, update and stateful operations (RFC 8490) lie up to here.
constexpr unsigned highest_opcode = 6;
// Beyond this the oldest is forgotten, so its response is logged after all.
constexpr std::size_t most_silenced_ids = 500;

constexpr Named<frame_names> message_frame = "pdu";

void list_host_names(MessageTransaction& transaction) {
    for (const Record& record : transaction.message.records()) {
        if (record.name.size > 0) transaction.host_names.push_back(record.name);
        if (record.target.size > 0 && record.type != Type::srv)
            transaction.host_names.push_back(record.target);
    }
}

class MessageParser final : public FramedParser {
public:
    MessageParser(Memory& memory, ParserOptions options, Transport transport)
        : FramedParser{transport}, options_{options}, silenced_ids_{&memory} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (transport() == Transport::tcp)
            return FramedParser::parse(conversation, direction, bytes);
        add_message(conversation, direction, bytes);
        return {.used = bytes.size()};
    }

    bool is_blank() const override { return silenced_ids_.empty(); }

    void logging_disabled(const Transaction& transaction) override {
        const MessageTransaction& own = as_message(transaction);
        if (own.is_response || options_.multicast) return;
        if (silenced_ids_.size() == most_silenced_ids) silenced_ids_.erase(silenced_ids_.begin());
        silenced_ids_.push_back(own.message.header().id);
    }

private:
    Extent measure(Conversation& /*conversation*/, Direction /*direction*/, Bytes bytes) override {
        if (bytes.size() < length_size) return Extent::needs(length_size);
        return Extent::of(length_size + Cursor{bytes}.be16());
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (bytes.size() == length_size) return true;
        conversation.requests.inspect_stream[direction] = true;
        return add_message(conversation, direction, after(bytes, length_size));
    }

    std::size_t front_size() const override { return length_size + Header::size; }
    std::size_t find_start(Conversation& /*conversation*/, Direction /*direction*/,
                           Bytes bytes) override {
        return sense_direction(bytes, Transport::tcp) ? 0 : bytes.size();
    }

    bool add_message(Conversation& conversation, Direction direction, Bytes wire) {
        conversation.frames.mark(message_frame, wire);
        const std::optional<Header> header = read_header(wire, wire.size());
        if (!header) return false;
        Message message{conversation.memory()};
        Events events;
        if (!message.read(*header, wire, events)) {
            blame_newest(conversation, Event{"malformed_data"});
            return false;
        }
        const bool says_response = header->has(Flag::response);
        const bool is_response =
            options_.multicast ? says_response : direction == Direction::to_client;
        if (says_response && !is_response) {
            blame_newest(conversation, Event{"not_request"});
            return false;
        }
        if (is_response && !says_response) events.raise("not_response");
        if (header->has(Flag::reserved)) events.raise("z_flag_set");
        if (header->opcode() > highest_opcode) events.raise("invalid_opcode");

        auto& transaction = conversation.open<MessageTransaction>(std::move(message), direction);
        transaction.is_response = is_response;
        conversation.frames.assign(message_frame, transaction.id);
        events.for_each([&](std::size_t event) { transaction.events.insert(event); });
        if (events.has("name_too_long") || events.has("too_many_labels"))
            conversation.hit(Limit{"name_length"});
        if (is_response && std::erase(silenced_ids_, header->id) > 0)
            transaction.notes.logging_disabled = true;
        if (is_response && options_.lists_host_names) list_host_names(transaction);
        return true;
    }

    ParserOptions options_;
    PoolVector<std::uint16_t> silenced_ids_;  // of requests whose responses are not to be logged
};

}  // namespace

ParserFactory make_parser_factory(ParserOptions options) {
    return [options](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<MessageParser>(memory, memory, options, connection.transport);
    };
}

Owned<Transaction> read_carried_message(Memory& memory, ParserOptions options, Direction direction,
                                        Bytes wire) {
    const bool is_response = direction == Direction::to_client;
    const std::optional<Header> header = read_header(wire, wire.size());
    if (!header || (header->has(Flag::response) && !is_response)) return nullptr;
    Message message{memory};
    if (Events events; !message.read(*header, wire, events)) return nullptr;
    auto transaction =
        make_owned<MessageTransaction>(memory, memory, std::move(message), direction);
    transaction->is_response = is_response;
    if (is_response && options.lists_host_names) list_host_names(*transaction);
    return transaction;
}

std::optional<Direction> sense_direction(Bytes bytes, Transport transport) {
    Cursor in{bytes};
    const std::size_t size = transport == Transport::tcp ? in.be16() : bytes.size();
    const std::optional<Header> header = read_header(in.rest(), size);
    if (!header) return std::nullopt;
    if (size <= in.remaining() && !Message::is_readable(*header, in.take(size)))
        return std::nullopt;
    return header->has(Flag::response) ? Direction::to_client : Direction::to_server;
}

}  // namespace hornbill::dns
