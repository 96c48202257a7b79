#include "app/ldap/parser.h"

#include <algorithm>

#include "app/common/blame.h"
#include "app/common/framed_parser.h"
#include "app/common/transaction_index.h"
#include "app/ldap/exchange.h"
#include "app/ldap/wrapping.h"

namespace hornbill::ldap {
namespace {

// Active Directory takes up to 10 MB. This also limits the responses that one exchange keeps.
constexpr std::size_t longest_message = 16 << 20;
// RFC 4511, section 4.14.
constexpr Bytes start_tls = "1.3.6.1.4.1.1466.20037";

bool asks_for_tls(const Message& request) {
    return request.operation == Operation::extended_request &&
           std::get<Extension>(request.details).name == start_tls;
}

bool starts_message(Bytes bytes) {
    Cursor in{bytes};
    return peek_operation(in).has_value();
}

std::uint64_t id_of_request(const Exchange& exchange) {
    return exchange.request ? exchange.request->id : UINT64_MAX;
}

class ExchangeParser final : public FramedParser {
public:
    ExchangeParser(Memory& memory, const Options& options, const Connection& connection)
        : FramedParser{connection.transport},
          options_{options},
          requests_{memory, id_of_request},
          unwrapped_{ByteBuffer{memory}, ByteBuffer{memory}},
          may_be_wrapped_{connection.midstream} {}

private:
    bool is_wrapped(Bytes bytes) const {
        return may_be_wrapped_ && transport() == Transport::tcp && starts_wrapped(bytes);
    }

    // Only definite lengths are allowed (RFC 4511, section 5.1).
    Extent measure(Conversation& conversation, Direction /*direction*/, Bytes bytes) override {
        if (tls_granted_) {
            conversation.requests.switch_protocol = Requests::Switch{.expected = "tls"};
            return Extent::needs(0);
        }
        Cursor in{bytes};
        if (is_wrapped(bytes)) {
            const std::size_t size = wrapped_size_size + in.be32();
            return in.overrun() ? Extent::needs(wrapped_size_size) : Extent::of(size);
        }
        const std::optional<ber::Header> header = ber::read_header(in);
        if (!in.overrun() && (!header || header->tag != ber::sequence || !header->length)) {
            blame_newest(conversation, Event{"invalid_data"});
            return Extent::invalid();
        }
        if (transport() == Transport::udp && (in.overrun() || *header->length > in.remaining()))
            blame_newest(conversation, Event{"incomplete_data"});
        if (in.overrun()) return Extent::needs(bytes.size() + 1);
        const std::size_t size = bytes.size() - in.remaining() + *header->length;
        if (*header->length > longest_message) {
            conversation.hit(Limit{"message_length"});
            blame_newest(conversation, Event{"invalid_data"});
            return Extent::with_tail(0, size);
        }
        conversation.frames.begin(FrameType{"pdu"}, bytes, size);
        return Extent::of(size);
    }

    std::size_t find_start(Conversation& /*conversation*/, Direction /*direction*/,
                           Bytes bytes) override {
        const bool fits = starts_message(
            is_wrapped(bytes) ? content_of_token(after(bytes, wrapped_size_size)) : bytes);
        return tls_granted_ || fits ? 0 : bytes.size();
    }

    // The bind may be in the gap.
    void note_gap(Conversation& /*conversation*/, Direction direction, std::uint64_t /*from_tail*/,
                  bool /*tail_ended*/) override {
        unwrapped_[direction].release();
        may_be_wrapped_ = true;
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes head) override {
        if (head.empty()) return true;  // it is too long
        if (is_wrapped(head))
            return read_wrapped(conversation, direction,
                                content_of_token(after(head, wrapped_size_size)));
        std::optional<Message> message = Message::read(conversation.memory(), head);
        if (!message) blame_newest(conversation, Event{"invalid_data"});
        return message && add(conversation, direction, std::move(*message));
    }

    // What is only signed can be read. Messages may start and end anywhere in it.
    bool read_wrapped(Conversation& conversation, Direction direction, Bytes content) {
        ByteBuffer& held = unwrapped_[direction];
        if (held.empty() && !starts_message(content)) return true;
        held.append(content);
        Cursor in{held.view()};
        for (;;) {
            const Bytes start = in.rest();
            const std::optional<ber::Header> header = ber::read_header(in);
            const std::size_t length = header ? header->length.value_or(0) : 0;
            in.skip(length);
            if (in.overrun() && length <= longest_message) {
                held.drop_front(held.size() - start.size());
                return true;
            }
            if (in.overrun()) conversation.hit(Limit{"message_length"});
            std::optional<Message> message =
                in.overrun() ? std::nullopt
                             : Message::read(conversation.memory(),
                                             first(start, start.size() - in.remaining()));
            if (!message) {
                held.release();
                return true;
            }
            if (!add(conversation, direction, std::move(*message))) return false;
        }
    }

    bool add(Conversation& conversation, Direction direction, Message&& message) {
        if (const auto* bind = std::get_if<Bind>(&message.details))
            may_be_wrapped_ = may_be_wrapped_ || !bind->is_simple;
        const Exchange* exchange = direction == Direction::to_server
                                       ? add_request(conversation, std::move(message))
                                       : add_response(conversation, std::move(message));
        if (exchange == nullptr) return false;
        // Suricata's frames count LDAP's transactions from 1, and a datagram's request has none.
        if (transport() == Transport::tcp || direction == Direction::to_client)
            conversation.frames.assign(FrameType{"pdu"}, exchange->id + 1);
        conversation.requests.inspect_stream[direction] = true;
        return true;
    }

    // Null if there are too many, all of which are then given up.
    Exchange* open_exchange(Conversation& conversation) const {
        if (conversation.transactions.size() <= options_.most_exchanges)
            return &conversation.open<Exchange>();
        conversation.hit(Limit{"max_tx"});
        for (const Transaction& transaction : conversation.transactions) {
            auto& exchange = conversation.edit<Exchange>(transaction);
            if (exchange.is_open()) exchange.raise(Event{"too_many_transactions"});
            exchange.complete();
        }
        return nullptr;
    }

    Exchange* add_request(Conversation& conversation, Message&& message) {
        Exchange* exchange = open_exchange(conversation);
        if (exchange == nullptr) return nullptr;
        const Message& request = exchange->request.emplace(std::move(message));
        if (options_.lists_attribute_types) request.list_attribute_types(exchange->request_types);
        if (request.operation == Operation::unbind_request ||
            request.operation == Operation::abandon_request)
            exchange->complete();
        if (transport() == Transport::tcp && asks_for_tls(request)) tls_request_ = request.id;
        return exchange;
    }

    Exchange* add_response(Conversation& conversation, Message&& response) {
        const bool is_extended = response.operation == Operation::extended_response;
        if (is_extended && response.id == tls_request_) {
            tls_granted_ = response.result->code == 0;
            tls_request_.reset();
        }
        Exchange* exchange = requests_.find(conversation, response.id, [&](const Exchange& each) {
            return each.is_open() && id_of_request(each) == response.id;
        });
        if (exchange == nullptr) {
            exchange = open_exchange(conversation);
            if (exchange == nullptr) return nullptr;
            may_be_wrapped_ = may_be_wrapped_ || response.operation == Operation::bind_response;
            // An unsolicited notification is an extended response (RFC 4511, section 4.4).
            if (!is_extended) exchange->raise(Event{"request_not_found"});
        }
        if (response.result || !exchange->request) exchange->complete();
        keep_response(*exchange, std::move(response));
        return exchange;
    }

    void keep_response(Exchange& exchange, Message&& response) const {
        if (exchange.responses.size() >= options_.most_responses ||
            exchange.response_bytes >= longest_message) {
            exchange.raise(Event{"too_many_responses"});
            exchange.hit(Limit{"responses"});
            return;
        }
        exchange.response_bytes += response.wire.size();
        if (options_.lists_attribute_types) response.list_attribute_types(exchange.response_types);
        exchange.responses.push_back(std::move(response));
    }

    Options options_;
    TransactionIndex<Exchange> requests_;
    PerDirection<ByteBuffer> unwrapped_;  // the start of a message
    bool may_be_wrapped_;
    std::optional<std::uint32_t> tls_request_;  // the id of one that awaits its answer
    // The switch waits for the next bytes, so that rules see the response as LDAP.
    bool tls_granted_ = false;
};

}  // namespace

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    Cursor in{sample.bytes};
    const std::optional<Operation> operation = peek_operation(in);
    if (!operation) return in.overrun() ? Recognition::undecided : Recognition::no;
    return is_request(*operation) == (sample.direction == Direction::to_server)
               ? Recognition::yes
               : Recognition::reversed;
}

ParserFactory configure(const Setting& section, const Demand& demand) {
    Options options = setting_rows.read(section);
    options.most_exchanges = std::min(options.most_exchanges, Conversation::most_transactions - 1);
    options.lists_attribute_types =
        demand.uses("ldap.request.attribute_type") || demand.uses("ldap.responses.attribute_type");
    return [options](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<ExchangeParser>(memory, memory, options, connection);
    };
}

}  // namespace hornbill::ldap
