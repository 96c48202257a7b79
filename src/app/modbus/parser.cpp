#include "app/modbus/parser.h"

#include <algorithm>
#include <utility>

#include "app/common/framed_parser.h"
#include "app/common/transaction_index.h"
#include "app/common/transaction_limit.h"
#include "app/modbus/exchange.h"

namespace hornbill::modbus {
namespace {

constexpr std::size_t signature_size = Header::size + 2;  // with the unit and the function code

// The signature is weak, so a function code that nobody may use does not count.
bool starts_a_message(Bytes bytes) {
    Cursor in{bytes};
    const Header header = Header::read(in);
    if (header.protocol_id != 0 || !header.has_valid_length()) return false;
    in.skip(1);
    return (category_of(in.u8() & 0x7fU) & ~category::unassigned) != 0;
}

void raise_faults(Exchange& exchange, unsigned faults) {
    static constexpr auto events = std::to_array<std::pair<unsigned, Event>>({
        {fault::function_code, Event{"invalid_function_code"}},
        {fault::value, Event{"invalid_value"}},
        {fault::length, Event{"invalid_length"}},
        {fault::exception_code, Event{"invalid_exception_code"}},
        {fault::protocol_id, Event{"invalid_protocol_id"}},
    });
    for (const auto& [bit, event] : events)
        if ((faults & bit) != 0) exchange.raise(event);
}

// What a response has in common with its request.
std::uint64_t pairing_key(const Message& message) {
    return std::uint64_t{message.header.transaction_id} << 16U | std::uint64_t{message.unit} << 8U |
           static_cast<std::uint8_t>(message.function());
}

std::uint64_t key_of_request(const Exchange& exchange) {
    return exchange.messages.to_server ? pairing_key(*exchange.messages.to_server) : UINT64_MAX;
}

class MessageParser final : public FramedParser {
public:
    MessageParser(Memory& memory, const ParserSettings& settings)
        : FramedParser{Transport::tcp}, settings_{settings}, requests_{memory, key_of_request} {}

private:
    Extent measure(Conversation& conversation, Direction /*direction*/, Bytes bytes) override {
        conversation.requests.stream_depth = settings_.stream_depth;
        Cursor in{bytes};
        const Header header = Header::read(in);
        if (in.overrun()) return Extent::needs(Header::size);
        return Extent::of(Header::size + (header.has_valid_length() ? header.length : 0U));
    }

    std::size_t start_size() const override { return signature_size; }
    std::size_t find_start(Conversation& /*conversation*/, Direction /*direction*/,
                           Bytes bytes) override {
        for (std::size_t at = 0; at + signature_size <= bytes.size(); ++at)
            if (starts_a_message(after(bytes, at))) return at;
        return bytes.size();
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes wire) override {
        // To trust a length that no device does would hide the messages that follow.
        if (wire.size() == Header::size) lose_place(direction);
        if (direction == Direction::to_server) {
            Exchange& exchange = open(conversation);
            raise_faults(exchange, exchange.keep(direction, wire).faults);
        } else {
            read_response(conversation, wire);
        }
        conversation.requests.inspect_stream[direction] = true;
        return true;
    }

    void read_response(Conversation& conversation, Bytes wire) {
        Exchange* asked = find_request(conversation, {wire, Direction::to_client});
        Exchange& exchange = asked != nullptr ? *asked : open(conversation);
        Message& response = exchange.keep(Direction::to_client, wire);
        if (const std::optional<Message>& request = exchange.messages.to_server; !request) {
            exchange.raise(Event{"unsolicited_response"});
        } else if (!response.agrees_with(*request)) {
            response.faults |= fault::value;
        }
        if (response.access() != 0 && (response.faults & (fault::value | fault::length)) != 0) {
            exchange.raise(Event{"value_mismatch"});
        } else {
            raise_faults(exchange, response.faults);
        }
        for (const Direction direction : both_directions)
            exchange.advance(direction, message_complete);
    }

    Exchange* find_request(Conversation& conversation, const Message& response) {
        return requests_.find(conversation, pairing_key(response), [&](const Exchange& each) {
            const std::optional<Message>& request = each.messages.to_server;
            return each.is_waiting() && request && response.answers(*request);
        });
    }

    Exchange& open(Conversation& conversation) {
        const bool is_flooded = limit_.make_room<Exchange>(conversation) != nullptr;
        const bool was_flooded = std::exchange(is_flooded_, is_flooded);
        auto& exchange = conversation.open<Exchange>();
        exchange.notes.changed = {true, true};
        if (is_flooded && !was_flooded) {
            exchange.raise(Event{"flooded"});
            exchange.hit(Limit{"request_flood"});
        }
        return exchange;
    }

    ParserSettings settings_;
    TransactionIndex<Exchange> requests_;
    // Room is made before one is opened. A setting of 0 wraps round to no limit.
    TransactionLimit limit_{settings_.most_transactions - 1};
    bool is_flooded_ = false;
};

}  // namespace

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    if (sample.bytes.size() < signature_size) return Recognition::undecided;
    if (!starts_a_message(sample.bytes)) return Recognition::no;
    return sample.midstream && sample.ports_reversed ? Recognition::reversed : Recognition::yes;
}

ParserFactory configure(const Setting& section, const Demand& /*demand*/) {
    return [settings = setting_rows.read(section)](
               Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<MessageParser>(memory, memory, settings);
    };
}

}  // namespace hornbill::modbus
