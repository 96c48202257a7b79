#include "app/mqtt/parser.h"

#include <set>

#include "app/common/framed_parser.h"
#include "app/common/transaction_limit.h"
#include "app/mqtt/exchange.h"

namespace hornbill::mqtt {
namespace {

using FrameType = Named<frame_names>;

// What pairs a message with its acknowledgements. CONNECT and CONNACK have no packet identifier.
std::uint32_t pairing_key(const Message& message) { return message.id ? *message.id : UINT32_MAX; }

// For an acknowledgement, the event that says that its request was not seen.
std::optional<Event> event_if_unasked(Type type) {
    switch (type) {
        case Type::connack: return Event{"missing_connect"};
        case Type::puback:
        case Type::pubrec:
        case Type::pubrel:
        case Type::pubcomp: return Event{"missing_publish"};
        case Type::suback: return Event{"missing_subscribe"};
        case Type::unsuback: return Event{"missing_unsubscribe"};
        default: return std::nullopt;
    }
}

class MessageParser final : public FramedParser {
public:
    MessageParser(Memory& memory, const ParserSettings& settings)
        : FramedParser{Transport::tcp}, settings_{settings}, waiting_{&memory} {}

private:
    Extent measure(Conversation& conversation, Direction direction, Bytes bytes) override {
        Cursor in{bytes};
        const std::optional<FixedHeader> header = FixedHeader::read(in);
        if (in.overrun()) return Extent::needs(bytes.size() + 1);
        if (!header) {
            report_malformed(conversation, direction);
            return Extent::invalid();
        }
        const std::size_t header_size = bytes.size() - in.remaining();
        const std::size_t size = header_size + header->body_size;
        if (header->body_size <= settings_.longest_body) return Extent::of(size);
        conversation.hit(Limit{"message_length"});
        return Extent::with_tail(header_size, size);
    }

    // Almost any two bytes could be a header, so the message must also be whole and make sense.
    std::size_t find_start(Conversation& conversation, Direction /*direction*/,
                           Bytes bytes) override {
        Cursor in{bytes};
        const std::optional<FixedHeader> header = FixedHeader::read(in);
        const bool fits = header && !in.overrun() && header->body_size == in.remaining() &&
                          header->type != Type::unassigned && header->qos() <= highest_qos;
        return fits && Message{conversation.memory(), *header}.read_body(in.rest(), version_)
                   ? 0
                   : bytes.size();
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes wire) override {
        Cursor in{wire};
        Message message{conversation.memory(), *FixedHeader::read(in)};
        const Bytes body = in.rest();
        if (body.size() < message.header.body_size) {
            message.skipped_size = wire.size() + message.header.body_size;
            open(conversation, direction, std::move(message)).complete();
            return true;
        }
        if (!message.read_body(body, version_)) {
            report_malformed(conversation, direction);
            return false;
        }
        conversation.frames.mark(FrameType{"pdu"}, wire);
        conversation.frames.mark(FrameType{"header"}, first(wire, wire.size() - body.size()));
        conversation.frames.mark(FrameType{"data"}, body);
        if (message.header.type == Type::connect) version_ = message.connect.version;
        if (!event_if_unasked(message.header.type) || !join_request(conversation, message))
            start_exchange(open(conversation, direction, std::move(message)));
        return true;
    }

    Exchange& open(Conversation& conversation, Direction direction, Message message) {
        if (auto* given_up = limit_.make_room<Exchange>(conversation)) {
            given_up->raise(Event{"too_many_transactions"});
            conversation.hit(Limit{"max_tx"});
            waiting_.erase({pairing_key(given_up->messages[0]), given_up->id});
        }
        auto& exchange = conversation.open<Exchange>(direction, version_);
        exchange.messages.push_back(std::move(message));
        conversation.requests.inspect_stream[direction] = true;
        return exchange;
    }

    void report_malformed(Conversation& conversation, Direction direction) const {
        auto& exchange = conversation.open<Exchange>(direction, version_);
        exchange.raise(Event{"malformed_traffic"});
        exchange.complete();
    }

    void start_exchange(Exchange& exchange) {
        const Message& message = exchange.messages[0];
        const Type type = message.header.type;
        const bool is_request =
            type == Type::publish || type == Type::subscribe || type == Type::unsubscribe;
        if (const std::optional<Event> event = event_if_unasked(type)) exchange.raise(*event);
        if (is_request && message.header.qos() > highest_qos)
            exchange.raise(Event{"invalid_qos_level"});
        if (type == Type::unassigned) {
            exchange.raise(Event{"unassigned_msg_type"});
        } else if (type == Type::connect) {
            if (connected_) exchange.raise(Event{"double_connect"});
        } else if (!connected_ && type != Type::connack) {
            exchange.raise(Event{"unintroduced_message"});
        }
        list_topics(exchange);

        if (type == Type::connect || (is_request && message.header.qos() > 0)) {
            // The engine completes exchanges by itself if one direction is not seen.
            if (waiting_.size() == Conversation::most_transactions)
                waiting_.erase(waiting_.begin());
            waiting_.emplace(pairing_key(message), exchange.id);
        } else {
            exchange.complete();
        }
    }

    void list_topics(Exchange& exchange) const {
        const Message& message = exchange.messages[0];
        const std::size_t most = message.header.type == Type::subscribe
                                     ? settings_.most_subscribe_topics
                                     : settings_.most_unsubscribe_topics;
        Cursor in{message.topic_filters};
        while (exchange.topics.size() < most) {
            const std::optional<TopicFilter> filter = TopicFilter::read(in, message.header.type);
            if (!filter) return;
            exchange.topics.push_back(filter->topic);
        }
        if (most > 0 && !in.empty()) exchange.hit(Limit{"topics"});
    }

    // Moves an acknowledgement into the oldest exchange that waits for it, if there is one.
    bool join_request(Conversation& conversation, Message& message) {
        const auto entry = waiting_.lower_bound({pairing_key(message), 0});
        if (entry == waiting_.end() || entry->first != pairing_key(message)) return false;
        auto* exchange = conversation.find<Exchange>(entry->second);
        const Type type = message.header.type;
        const bool is_last = type != Type::pubrec && type != Type::pubrel;
        if (is_last || exchange == nullptr) waiting_.erase(entry);
        if (exchange == nullptr) return false;

        exchange->notes.changed = {true, true};
        if (is_last || exchange->messages.size() < settings_.most_messages) {
            exchange->messages.push_back(std::move(message));
        } else {
            exchange->raise(Event{"too_many_messages"});
            exchange->hit(Limit{"messages"});
        }
        if (is_last) exchange->complete();
        connected_ = connected_ || type == Type::connack;
        return true;
    }

    ParserSettings settings_;
    TransactionLimit limit_{settings_.most_transactions};
    std::pmr::set<std::pair<std::uint32_t, std::uint64_t>> waiting_;  // pairing keys with exchanges
    std::uint8_t version_ = 0;
    bool connected_ = false;
};

}  // namespace

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    Cursor in{sample.bytes};
    const std::optional<FixedHeader> header = FixedHeader::read(in);
    if (in.overrun()) return Recognition::undecided;
    return header && header->type != Type::unassigned && header->qos() <= highest_qos
               ? Recognition::yes
               : Recognition::no;
}

ParserFactory configure(const Setting& section, const Demand& demand) {
    const auto most_topics = [&](std::string_view keyword, std::size_t limit) -> std::size_t {
        if (!demand.uses(keyword)) return 0;
        return limit == 0 ? SIZE_MAX : limit;
    };
    ParserSettings settings = setting_rows.read(section);
    settings.most_subscribe_topics =
        most_topics("mqtt.subscribe.topic", settings.most_subscribe_topics);
    settings.most_unsubscribe_topics =
        most_topics("mqtt.unsubscribe.topic", settings.most_unsubscribe_topics);
    return [settings](Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<MessageParser>(memory, memory, settings);
    };
}

}  // namespace hornbill::mqtt
