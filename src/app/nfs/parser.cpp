// From records and datagrams to calls and replies.
#include "app/nfs/parser.h"

#include <algorithm>

#include "app/common/framed_parser.h"
#include "app/nfs/recognition.h"
#include "app/nfs/versions.h"

namespace hornbill::nfs {
namespace {

// More than can come before the content of a read or write, with the largest credentials.
constexpr std::size_t content_head_size = 1024;
// Rules see a file once it has this much, or ends.
constexpr std::uint32_t minimal_inspect_size = 32 << 10;

// Null for any other.
const Version* version_of(std::uint32_t number) {
    constexpr std::array versions{&version2, &version3, &version4};
    return number - 2 < versions.size() ? versions[number - 2] : nullptr;
}

// Marks a part of a message that runs to its end, or the first bytes of such a part.
struct Marker {
    void mark(FrameType type, Bytes part) const {
        if (frames != nullptr) frames->mark(type, part);
    }
    void mark_rest(FrameType type, Bytes from) const {
        if (frames != nullptr) frames->begin(type, from, from.size() + to_come);
    }
    void mark_body(std::uint32_t version, Bytes body, bool is_reply) const {
        constexpr std::size_t compound_header_size = 8;
        if (is_reply && body.empty()) return;
        const bool is_compound = version == 4;
        mark_rest(is_compound ? FrameType{"nfs4.pdu"} : FrameType{"nfs.pdu"}, body);
        if (is_reply)
            mark(is_compound ? FrameType{"nfs4.status"} : FrameType{"nfs.status"}, first(body, 4));
        if (!is_compound || body.size() <= compound_header_size) return;
        mark("nfs4.hdr", first(body, compound_header_size));
        mark_rest("nfs4.ops", after(body, compound_header_size));
    }

    Frames* frames;         // null for a message that was put together from fragments
    std::uint64_t to_come;  // of the message
};

class MessageParser final : public FramedParser {
public:
    MessageParser(Memory& memory, const Options& options, Transport transport)
        : FramedParser{transport},
          options_{options},
          fragments_{ByteBuffer{memory}, ByteBuffer{memory}} {}

private:
    Session& session(Conversation& conversation) {
        return session_ ? *session_ : session_.emplace(conversation, options_);
    }

    Extent measure(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (transport() == Transport::udp) return Extent::of(bytes.size());
        Xdr in{bytes};
        const RecordMark mark = RecordMark::read(in);
        if (in.failed()) return Extent::needs(RecordMark::size);
        if (fragments_[direction].size() + mark.length > longest_message) {
            conversation.hit(Limit{"message_length"});
            session(conversation).blame("malformed_data");
            return Extent::invalid();
        }
        const std::size_t size = RecordMark::size + mark.length;
        conversation.frames.begin(FrameType{"rpc.pdu"}, bytes, size);
        const bool is_whole_message = mark.is_last && fragments_[direction].empty();
        if (bytes.size() >= size || size <= content_head_size || !is_whole_message)
            return Extent::of(size);
        if (bytes.size() < content_head_size) return Extent::with_tail(content_head_size, size);
        return ends_with_content(conversation, direction, in)
                   ? Extent::with_tail(bytes.size(), size)
                   : Extent::of(size);
    }

    // The content of such a message goes to its file as it comes. Version 4 has more after it.
    bool ends_with_content(Conversation& conversation, Direction direction, Xdr in) {
        if (direction == Direction::to_server) {
            const std::optional<Call> call = read_call(in);
            return call && call->version == 3 && call->procedure == version3_write;
        }
        const PendingCall* call = session(conversation).find_call(in.word());
        return call != nullptr && call->version < 4 && call->procedure == read_procedure;
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes head) override {
        session(conversation).expire();
        if (transport() == Transport::udp) {
            conversation.frames.mark(FrameType{"rpc.pdu"}, head);
            read_rpc(conversation, head, head, {&conversation.frames, 0});
            return true;
        }
        Xdr in{head};
        const RecordMark mark = RecordMark::read(in);
        ByteBuffer& fragments = fragments_[direction];
        if (mark.is_last && fragments.empty())
            return read_rpc(conversation, head, in.rest(),
                            {&conversation.frames, mark.length - in.rest().size()});
        fragments.append(in.rest());
        if (!mark.is_last) return true;
        const ByteBuffer message = std::exchange(fragments, ByteBuffer{conversation.memory()});
        return read_rpc(conversation, {}, message.view(), {nullptr, 0});
    }

    // Returns false if this is not RPC, so that the records cannot be trusted.
    bool read_rpc(Conversation& conversation, Bytes record, Bytes message, const Marker& marker) {
        Xdr header{message};
        header.word();  // xid
        const bool is_reply = header.flag();
        // From version 4.1 on, the server makes calls too.
        if (!header.failed() && is_reply != (conversation.parsing == Direction::to_client))
            return true;
        if (is_reply) {
            marker.mark("rpc.hdr", first(record, record.size() - header.rest().size()));
            marker.mark_rest("rpc.data", header.rest());
        }
        Xdr in{message};
        const bool is_sound =
            is_reply ? take_reply(in, marker) : take_call(in, marker, conversation.memory());
        if (!is_sound) session_->blame("malformed_data");
        return !header.failed();
    }

    bool take_call(Xdr& in, const Marker& marker, Memory& memory) {
        const std::optional<Call> call = read_call(in);
        if (!call) return false;
        marker.mark("rpc.creds", call->credentials.wire);
        // Such as the protocol for access lists, which shares the connection.
        if (call->program != nfs_program) return true;
        const Version* version = version_of(call->version);
        if (version == nullptr) {
            session_->blame("non_existing_version");
            return true;
        }
        marker.mark_body(call->version, call->arguments, false);
        const std::optional<Bytes> plain =
            unprotected(call->arguments, call->credentials.protection);
        if (!plain) return true;
        PendingCall pending{memory, *call};
        Xdr arguments{*plain};
        version->read_arguments(*session_, arguments, pending, call->credentials, marker.to_come);
        session_->await(std::move(pending));
        return !arguments.failed();
    }

    bool take_reply(Xdr& in, const Marker& marker) {
        const std::optional<Reply> reply = read_reply(in);
        if (!reply) return false;
        const std::optional<PendingCall> call = session_->take_call(reply->xid);
        if (!call) return true;
        if (!reply->succeeded) {
            session_->answer(*call, *reply, 0);
            return true;
        }
        marker.mark_body(call->version, reply->results, true);
        Xdr results{unprotected(reply->results, call->protection).value_or("")};
        version_of(call->version)->read_results(*session_, results, *call, *reply, marker.to_come);
        return !results.failed();
    }

    void read_tail(Conversation& conversation, Direction /*direction*/, Bytes part,
                   bool /*is_last*/) override {
        session(conversation).continue_content(part);
    }

    void note_gap(Conversation& conversation, Direction direction, std::uint64_t from_tail,
                  bool tail_ended) override {
        fragments_[direction].release();
        session(conversation).skip_content(from_tail);
        if (tail_ended) session_->note_gap();
    }

    void finish(Conversation& conversation, Direction direction, Bytes unused) override {
        if (direction == Direction::to_server && unused.empty() && !conversation.cut_short)
            session(conversation).end_resting_writes();
    }

    std::size_t find_start(Conversation& /*conversation*/, Direction direction,
                           Bytes bytes) override {
        return find_record(bytes, direction);
    }

    Options options_;
    std::optional<Session> session_;  // from the first call on, which brings the conversation
    PerDirection<ByteBuffer> fragments_;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    Options options = setting_rows.read(section);
    options.most_exchanges = std::min(options.most_exchanges, Conversation::most_transactions / 2);
    options.files = demand.file_settings(minimal_inspect_size);
    options.rules_read_files =
        demand.files.whole || std::ranges::any_of(demand.keywords, [](std::string_view name) {
            return name.starts_with("file.");
        });
    return [options](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<MessageParser>(memory, memory, options, connection.transport);
    };
}

}  // namespace hornbill::nfs
