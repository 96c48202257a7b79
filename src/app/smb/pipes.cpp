#include "app/smb/pipes.h"

#include "app/dcerpc/parser.h"
#include "app/smb/commands.h"

namespace hornbill::smb {
namespace {

using dcerpc::Pdu;
using dcerpc::Type;

class PipeReader {
public:
    PipeReader(const Session& session, const Header& header, const Handle& pipe)
        : session_{session},
          state_{session.state},
          bindings_{session.bindings_of(pipe)},
          header_{header},
          pipe_{pipe} {}

    bool feed(Bytes bytes, bool starts_message) const {
        const std::pair key{pipe_, header_.direction};
        std::optional<ByteBuffer> held = state_.partial_pdus.take(key);
        if (held) {
            held->append(bytes);
            bytes = held->view();
        }
        for (; !bytes.empty(); starts_message = false) {
            const std::optional<Pdu> pdu = dcerpc::read_pdu(bytes);
            if (!(pdu ? pdu->can_be_framed() : bytes.starts_with('\5'))) {
                if (starts_message) read_malformed(pdu);
                return false;
            }
            if (!pdu || !pdu->is_whole()) break;
            if (!session_.has_room()) return false;
            read(*pdu);
            bytes = after(bytes, pdu->size);
        }
        if (bytes.empty()) return true;
        if (held) held->drop_front(held->size() - bytes.size());
        session_.remember(state_.partial_pdus, key,
                          held ? std::move(*held) : ByteBuffer{session_.memory(), bytes});
        return true;
    }

private:
    // Suricata records whatever is long enough for a header as a call.
    void read_malformed(const std::optional<Pdu>& pdu) const {
        if (pdu) {
            read(*pdu);
        } else {
            session_.blame_newest("malformed_data");
        }
    }

    void read(const Pdu& pdu) const {
        if (header_.direction == Direction::to_client) {
            read_from_server(pdu);
        } else if (pdu.type == Type::request) {
            read_request(pdu);
        } else {
            Exchange& exchange = open(pdu);
            call_of(exchange).parts.to_server.type = pdu.type;
            if (pdu.type == Type::bind) bindings_.clear();
            if (pdu.type == Type::bind ? !bindings_.read_bind(pdu) : pdu.type > Type::highest)
                exchange.raise(Event{"malformed_data"});
            exchange.complete(Direction::to_server);
        }
    }

    void read_request(const Pdu& pdu) const {
        const std::optional<dcerpc::Request> request = dcerpc::read_request(pdu);
        Exchange* exchange = pdu.is_first ? &open(pdu) : find(pdu);
        if (!request) session_.blame_newest("malformed_data");
        if (exchange == nullptr) return;
        dcerpc::Call& call = call_of(*exchange);
        call.parts.to_server.type = Type::request;
        // The response comes with that to the last fragment.
        state_.by_message_id.renew(*exchange,
                                   std::exchange(exchange->header.message_id, header_.message_id));
        if (request &&
            !call.parts.to_server.add_fragment(request->stub, state_.settings.largest_stub))
            exchange->hit(Limit{"stub_size"});
        if (request && pdu.is_first) {
            if (bindings_.has_forgotten()) exchange->hit(dcerpc::Limit{"interfaces"});
            call.context = request->context;
            call.opnum = request->opnum;
        }
        if (!request || pdu.is_last) exchange->complete(Direction::to_server);
    }

    void read_from_server(const Pdu& pdu) const {
        Exchange* exchange = find(pdu);
        if (pdu.type == Type::bind_ack) {
            if (!bindings_.read_bind_ack(pdu)) {
                session_.blame_newest("malformed_data");
                return;
            }
            if (exchange == nullptr) return;
        }
        if (exchange == nullptr) {
            exchange = &open(pdu);
            exchange->complete(Direction::to_server);
        }
        const Status status{header_.status.code};
        dcerpc::Call::Part& part = call_of(*exchange).parts.to_client;
        if (pdu.type == Type::response) {
            if (!pdu.is_whole() || pdu.body.size() < Pdu::call_header_size) {
                exchange->raise(Event{"malformed_data"});
                return;
            }
            if (!part.add_fragment(after(pdu.body, Pdu::call_header_size),
                                   state_.settings.largest_stub))
                exchange->hit(Limit{"stub_size"});
        }
        if (pdu.type > Type::highest) exchange->raise(Event{"malformed_data"});
        part.type = pdu.type;
        exchange->status = status;
        if (pdu.type != Type::response || pdu.is_last) session_.settle(*exchange, status);
    }

    // Whether one SMB request and its response carry both ways.
    bool is_transaction() const {
        return header_.command ==
               (header_.version == 1 ? code_of(Command1::transaction) : code_of(Command2::ioctl));
    }

    Exchange& open(const Pdu& pdu) const {
        Exchange& exchange = session_.open(header_);
        // Suricata's record of a write in SMB 1 has the request's own status, until the answer.
        if (header_.version == 1 && !is_transaction())
            exchange.status = Status{header_.status.code};
        exchange.little_endian = pdu.little_endian;
        auto& details = exchange.details.emplace<PipeCall>(
            PipeCall{{session_.memory(), bindings_, pdu.call_id}, pipe_, !is_transaction()});
        details.call.matches_any_context = true;
        return exchange;
    }

    Exchange* find(const Pdu& pdu) const {
        const bool same_message = is_transaction() && header_.direction == Direction::to_client;
        return session_.find(
            state_.by_subject, subject_of(pipe_, pdu.call_id), [&](const Exchange& each) {
                const auto* details = each.as<PipeCall>();
                return details != nullptr && details->call.id == pdu.call_id &&
                       details->pipe == pipe_ && each.awaits(header_.direction) &&
                       (!same_message || each.header.message_id == header_.message_id);
            });
    }

    static dcerpc::Call& call_of(Exchange& exchange) {
        return std::get<PipeCall>(exchange.details).call;
    }

    const Session& session_;
    State& state_;
    dcerpc::Bindings& bindings_;
    const Header& header_;
    const Handle& pipe_;
};

}  // namespace

bool feed_pipe(const Session& session, const Header& header, const Handle& pipe, Bytes bytes) {
    return PipeReader{session, header, pipe}.feed(bytes, true);
}

bool feed_pipe_more(const Session& session, const Header& header, const Handle& pipe, Bytes bytes) {
    return PipeReader{session, header, pipe}.feed(bytes, false);
}

}  // namespace hornbill::smb
