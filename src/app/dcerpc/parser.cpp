#include "app/dcerpc/parser.h"

#include "app/common/framed_parser.h"
#include "app/common/transaction_index.h"
#include "app/dcerpc/transaction.h"

namespace hornbill::dcerpc {
namespace {

using enum Direction;
using FrameType = Named<frame_names>;

std::uint64_t call_id_of(const CallTransaction& transaction) { return transaction.call.id; }

// Pairs requests with responses, whichever comes first.
class Calls {
public:
    Calls(Memory& memory, std::size_t most_calls)
        : bindings{memory}, by_call_id_{memory, call_id_of}, most_calls_{most_calls} {}

    // The oldest with this id that `fits` and awaits a PDU of this type, or else a new one.
    template <typename Fits>
    CallTransaction& find_or_open(Conversation& conversation, std::uint32_t call_id, Type type,
                                  Fits fits) {
        CallTransaction* found =
            by_call_id_.find(conversation, call_id, [&](const CallTransaction& each) {
                return each.call.id == call_id && each.awaits(direction_of(type)) && fits(each);
            });
        if (found == nullptr) return open(conversation, call_id);
        found->notes.changed = {true, true};
        return *found;
    }

    CallTransaction& open(Conversation& conversation, std::uint32_t call_id) const {
        if (conversation.transactions.size() > most_calls_) give_up_oldest(conversation);
        auto& transaction = conversation.open<CallTransaction>(bindings, call_id);
        transaction.notes.changed = {true, true};
        return transaction;
    }

    Bindings bindings;

private:
    static void give_up_oldest(Conversation& conversation) {
        const auto oldest = std::ranges::find_if(conversation.transactions, [](const auto& each) {
            return as_call(each).awaits(to_server) || as_call(each).awaits(to_client);
        });
        if (oldest == conversation.transactions.end()) return;
        conversation.hit(Limit{"max_tx"});
        for (const Direction direction : both_directions)
            conversation.edit(*oldest).advance(direction, message_complete);
    }

    TransactionIndex<CallTransaction> by_call_id_;
    std::size_t most_calls_;
};

Type request_answered_by(Type response) {
    if (response == Type::bind_ack) return Type::bind;
    return response == Type::alter_context_response ? Type::alter_context : Type::request;
}

class StreamParser final : public FramedParser {
public:
    StreamParser(Memory& memory, const Settings& settings, bool midstream)
        : FramedParser{Transport::tcp},
          calls_{memory, settings.most_calls},
          largest_stub_{settings.largest_stub} {
        if (midstream)
            for (const Direction direction : both_directions) lose_place(direction);
    }

private:
    Extent measure(Conversation& /*conversation*/, Direction /*direction*/, Bytes bytes) override {
        const std::optional<Pdu> pdu = read_pdu(bytes);
        if (!pdu) return Extent::needs(Pdu::header_size);
        return pdu->can_be_framed() ? Extent::of(pdu->size) : Extent::invalid();
    }

    std::size_t start_size() const override { return Pdu::header_size; }

    std::size_t find_start(Conversation& /*conversation*/, Direction /*direction*/,
                           Bytes bytes) override {
        for (std::size_t at = bytes.find('\5'); at != Bytes::npos; at = bytes.find('\5', at + 1))
            if (const auto pdu = read_pdu(after(bytes, at)); pdu && pdu->is_plausible()) return at;
        return bytes.size();
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes bytes) override {
        const std::optional<Pdu> pdu = read_pdu(bytes);
        if (!pdu) return false;
        conversation.frames.mark(FrameType{"hdr"}, first(bytes, Pdu::header_size));
        conversation.frames.mark(FrameType{"pdu"}, bytes);
        if (!pdu->body.empty()) conversation.frames.mark(FrameType{"data"}, pdu->body);

        switch (pdu->type) {
            case Type::bind:
            case Type::alter_context:
                if (!calls_.bindings.read_bind(*pdu)) return false;
                if (calls_.bindings.has_forgotten()) conversation.hit(Limit{"interfaces"});
                add(calls_.open(conversation, pdu->call_id), *pdu, {});
                break;
            case Type::request:
                if (!add_request(conversation, *pdu)) return false;
                break;
            case Type::bind_ack:
            case Type::alter_context_response:
                if (!calls_.bindings.read_bind_ack(*pdu)) return false;
                add(answered_by(conversation, *pdu), *pdu, {});
                break;
            case Type::response:
                // For Suricata, and so in its rules, a response's stub starts after the header.
                add(answered_by(conversation, *pdu), *pdu, pdu->body);
                break;
            default: return true;
        }
        conversation.requests.inspect_stream[direction] = true;
        return true;
    }

    bool add_request(Conversation& conversation, const Pdu& pdu) {
        const std::optional<Request> request = read_request(pdu);
        if (!request) return false;
        CallTransaction& transaction = calls_.find_or_open(
            conversation, pdu.call_id, pdu.type, [](const CallTransaction& each) {
                return each.call.is_request() || each.call.parts.to_client.type == Type::response;
            });
        transaction.call.context = request->context;
        transaction.call.opnum = request->opnum;
        add(transaction, pdu, request->stub);
        return true;
    }

    CallTransaction& answered_by(Conversation& conversation, const Pdu& pdu) {
        return calls_.find_or_open(
            conversation, pdu.call_id, pdu.type, [&](const CallTransaction& each) {
                const Call& call = each.call;
                return call.parts.to_server.type == request_answered_by(pdu.type) ||
                       call.parts.to_client.type == pdu.type;
            });
    }

    void add(CallTransaction& transaction, const Pdu& pdu, Bytes stub) const {
        const Direction direction = direction_of(pdu.type);
        if (!transaction.call.parts[opposite(direction)].type) {
            transaction.minor_version = pdu.minor_version;
            transaction.little_endian = pdu.little_endian;
        }
        transaction.call.parts[direction].type = pdu.type;
        if (!transaction.call.parts[direction].add_fragment(stub, largest_stub_))
            transaction.hit(Limit{"stub_size"});
        const bool is_of_call = pdu.type == Type::request || pdu.type == Type::response;
        if (pdu.is_last || !is_of_call) transaction.advance(direction, message_complete);
        if (requests_were_lost_ && !transaction.call.parts.to_server.type)
            transaction.advance(to_server, message_complete);
    }

    void note_gap(Conversation& conversation, Direction direction, std::uint64_t /*from_tail*/,
                  bool /*tail_ended*/) override {
        requests_were_lost_ = requests_were_lost_ || direction == to_server;
        conversation.transactions.complete_all(direction, message_complete);
    }

    Calls calls_;
    std::size_t largest_stub_;
    bool requests_were_lost_ = false;
};

class DatagramParser final : public Parser {
public:
    DatagramParser(Memory& memory, const Settings& settings)
        : calls_{memory, settings.most_calls}, largest_stub_{settings.largest_stub} {}

    Parsed parse(Conversation& conversation, Direction /*direction*/, Bytes bytes) override {
        const std::optional<Datagram> datagram = read_datagram(bytes);
        if (!datagram) return Parsed::failure();
        if (datagram->type == Type::request || datagram->type == Type::response)
            add(conversation, *datagram);
        return {.used = bytes.size()};
    }

private:
    void add(Conversation& conversation, const Datagram& datagram) {
        // Either end may call the other, so the type tells the part.
        const Direction direction = direction_of(datagram.type);
        CallTransaction& transaction = calls_.find_or_open(
            conversation, datagram.sequence, datagram.type,
            [&](const CallTransaction& each) { return each.activity == datagram.activity; });
        transaction.activity = datagram.activity;
        transaction.little_endian = datagram.little_endian;
        Call& call = transaction.call;
        if (datagram.type == Type::request) {
            call.opnum = datagram.opnum;
            call.own_binding = Binding{.interface = datagram.interface,
                                       .version = datagram.interface_version,
                                       .result = 0};
        }
        call.parts[direction].type = datagram.type;
        if (!call.parts[direction].add_fragment(datagram.stub, largest_stub_))
            transaction.hit(Limit{"stub_size"});
        if (datagram.is_last) transaction.advance(direction, message_complete);
    }

    Calls calls_;
    std::size_t largest_stub_;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& /*demand*/) {
    const Settings settings = setting_rows.read(section);
    return [settings](Memory& memory, const Connection& connection) -> Owned<Parser> {
        if (connection.transport == Transport::udp)
            return make_owned<DatagramParser>(memory, memory, settings);
        return make_owned<StreamParser>(memory, memory, settings, connection.midstream);
    };
}

}  // namespace hornbill::dcerpc
