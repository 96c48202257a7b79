#include "app/dns/parser.h"

#include <algorithm>

#include "app/common/blame.h"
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

class MessageParser final : public Parser {
public:
    MessageParser(Memory& memory, ParserOptions options, Transport transport)
        : options_{options}, transport_{transport}, silenced_ids_{&memory} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (transport_ == Transport::tcp) return parse_stream(conversation, direction, bytes);
        add_message(conversation, direction, bytes);
        return {.used = bytes.size()};
    }

    bool skip_gap(Conversation& /*conversation*/, Direction direction,
                  std::uint64_t size) override {
        // A gap within one message leaves the start of the next one known.
        Framing& framing = framing_[direction];
        const std::uint32_t known = std::max(framing.awaited, framing.damaged);
        if (size <= known) {
            framing = {.damaged = static_cast<std::uint32_t>(known - size)};
        } else {
            framing = {.lost = true};
        }
        return true;
    }

    bool is_blank() const override { return silenced_ids_.empty(); }

    void logging_disabled(const Transaction& transaction) override {
        const MessageTransaction& own = as_message(transaction);
        if (own.is_response || options_.multicast) return;
        if (silenced_ids_.size() == most_silenced_ids) silenced_ids_.erase(silenced_ids_.begin());
        silenced_ids_.push_back(own.message.header().id);
    }

private:
    struct Framing {
        std::uint32_t awaited = 0;  // the size of the message whose start has been seen
        std::uint32_t damaged = 0;  // what is still to come of a message with a gap
        bool lost = false;          // until some bytes begin like a message
    };

    Parsed parse_stream(Conversation& conversation, Direction direction, Bytes bytes) {
        Framing& framing = framing_[direction];
        if (framing.lost) {
            if (bytes.size() < length_size + Header::size)
                return {.needed = length_size + Header::size};
            if (!sense_direction(bytes, Transport::tcp)) return {.used = bytes.size()};
            framing.lost = false;
        }
        std::size_t used = std::min<std::size_t>(framing.damaged, bytes.size());
        framing.damaged -= static_cast<std::uint32_t>(used);
        framing.awaited = 0;
        while (used < bytes.size() &&
               conversation.transactions.size() <= Conversation::most_transactions) {
            Cursor in{after(bytes, used)};
            const std::uint16_t size = in.be16();
            if (in.overrun()) return {.used = used, .needed = length_size};
            if (size > in.remaining()) {
                framing.awaited = static_cast<std::uint32_t>(length_size + size);
                return {.used = used, .needed = framing.awaited};
            }
            used += length_size + size;
            if (size == 0) continue;
            conversation.requests.inspect_stream[direction] = true;
            if (!add_message(conversation, direction, in.take(size))) return Parsed::failure();
        }
        return {.used = used};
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
        if (is_response && std::erase(silenced_ids_, header->id) > 0)
            transaction.notes.logging_disabled = true;
        if (is_response && options_.lists_host_names) list_host_names(transaction);
        return true;
    }

    ParserOptions options_;
    Transport transport_;
    PerDirection<Framing> framing_;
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
