#include "app/enip/parser.h"

#include <algorithm>
#include <utility>

#include "app/common/framed_parser.h"
#include "app/common/names.h"
#include "app/common/transaction_limit.h"
#include "app/enip/exchange.h"

namespace hornbill::enip {
namespace {

using FrameType = Named<frame_names>;

bool is_plausible(const Header& header) {
    if (name_in(status_names, header.status).empty()) return false;
    switch (header.command) {
        case Command::nop: return header.options == 0;
        case Command::register_session: return header.length == 4;
        case Command::unregister_session: return header.length == 0 || header.length == 4;
        default: return !name_in(command_names, static_cast<unsigned>(header.command)).empty();
    }
}

// `wire` has the bytes of which the message keeps a copy.
void mark_frames(Frames& frames, Bytes wire, const Message& message, std::uint64_t id) {
    const auto mark = [&](FrameType type, Bytes copy) {
        const auto offset = static_cast<std::size_t>(copy.data() - message.wire.view().data());
        frames.mark(type, wire.substr(offset, copy.size()), id);
    };
    frames.mark(FrameType{"hdr"}, first(wire, Header::size), id);
    frames.mark(FrameType{"data"}, after(wire, Header::size), id);
    frames.mark(FrameType{"pdu"}, wire, id);
    for (const Message::Item& item : message.items) mark(FrameType{"enip.item"}, item.whole);
    for (const Message::Item& item : message.items)
        if (item.cip) mark(FrameType{"cip"}, *item.cip);
    for (const CipMessage& each : message.cip)
        if (each.place == CipMessage::Place::listed) mark(FrameType{"cip"}, each.head);
}

class MessageParser final : public FramedParser {
public:
    MessageParser(Transport transport, const ParserSettings& settings)
        : FramedParser{transport}, limit_{settings.most_transactions - 1} {}

    bool is_blank() const override { return true; }

private:
    Extent measure(Conversation& /*conversation*/, Direction /*direction*/, Bytes bytes) override {
        if (bytes.size() < Header::size) return Extent::needs(Header::size);
        return Extent::of(Header::size + Header::read(bytes).length);
    }

    // Any run of zeros would pass for a NOP.
    std::size_t start_size() const override { return Header::size; }
    std::size_t find_start(Conversation& /*conversation*/, Direction /*direction*/,
                           Bytes bytes) override {
        for (std::size_t at = 0; at + Header::size <= bytes.size(); ++at)
            if (const Header header = Header::read(after(bytes, at));
                header.command != Command::nop && header.options == 0 && is_plausible(header))
                return at;
        return bytes.size();
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes wire) override {
        Message message{conversation.memory(), wire};
        Exchange* asked =
            direction == Direction::to_client ? find_request(conversation, message) : nullptr;
        Exchange& exchange = asked != nullptr ? *asked : open(conversation);
        if (message.is_malformed) exchange.raise(Event{"invalid_pdu"});
        mark_frames(conversation.frames, wire, message, exchange.id);
        exchange.messages[direction].emplace(std::move(message));
        exchange.notes.changed = {true, true};
        exchange.advance(Direction::to_server, message_complete);
        exchange.advance(direction, message_complete);
        conversation.requests.inspect_stream[direction] = true;
        return true;
    }

    // Requests are answered in order, so those that are passed over wait no longer.
    Exchange* find_request(Conversation& conversation, const Message& response) {
        const TransactionList& transactions = conversation.transactions;
        for (auto each = transactions.from(oldest_waiting_); each != transactions.end(); ++each) {
            oldest_waiting_ = each->id + 1;
            if (each->progress.to_client == message_complete) continue;
            auto& exchange = conversation.edit<Exchange>(*each);
            exchange.advance(Direction::to_client, message_complete);
            const std::optional<Message>& request = exchange.messages.to_server;
            if (request && response.answers(*request)) return &exchange;
        }
        return nullptr;
    }

    Exchange& open(Conversation& conversation) {
        if (auto* oldest = limit_.make_room<Exchange>(conversation)) {
            oldest->raise(Event{"too_many_transactions"});
            conversation.hit(Limit{"max_tx"});
            while (limit_.make_room<Exchange>(conversation) != nullptr) {
            }
        }
        return conversation.open<Exchange>();
    }

    TransactionLimit limit_;  // room is made before one is opened
    std::uint64_t oldest_waiting_ = 0;
};

}  // namespace

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    if (sample.bytes.size() < Header::size)
        return sample.transport == Transport::tcp ? Recognition::undecided : Recognition::no;
    if (!is_plausible(Header::read(sample.bytes))) return Recognition::no;
    return sample.midstream && sample.ports_reversed ? Recognition::reversed : Recognition::yes;
}

ParserFactory configure(const Setting& section, const Demand& /*demand*/) {
    return [settings = setting_rows.read(section)](Memory& memory,
                                                   const Connection& connection) -> Owned<Parser> {
        return make_owned<MessageParser>(memory, connection.transport, settings);
    };
}

}  // namespace hornbill::enip
