#include "app/krb5/parser.h"

#include "app/common/blame.h"
#include "app/common/framed_parser.h"
#include "app/krb5/message.h"

namespace hornbill::krb5 {
namespace {

// Over TCP a length precedes each message (RFC 4120, section 7.2.2).
constexpr std::size_t length_size = 4;
// No key distribution centre takes more.
constexpr std::size_t longest_message = 1 << 20;
// Three headers with long lengths, and the version.
constexpr std::size_t longest_signature = 21;

bool starts_like_record(Bytes bytes) {
    Cursor in{bytes};
    return in.be32() <= longest_message && starts_like_message(in.rest());
}

bool is_request(MessageType type) {
    return type == MessageType::as_request || type == MessageType::tgs_request ||
           type == MessageType::ap_request;
}

class MessageParser final : public FramedParser {
public:
    explicit MessageParser(Transport transport) : FramedParser{transport} {}

private:
    Extent measure(Conversation& conversation, Direction /*direction*/, Bytes bytes) override {
        if (transport() == Transport::udp) return Extent::of(bytes.size());
        Cursor in{bytes};
        const std::uint32_t size = in.be32();
        if (in.overrun()) return Extent::needs(length_size);
        if (size <= longest_message) return Extent::of(length_size + size);
        // Its length alone is read, which is an event.
        if (starts_like_message(in.rest())) {
            conversation.hit(Limit{"message_length"});
            return Extent::with_tail(length_size, std::uint64_t{length_size} + size);
        }
        if (in.remaining() < longest_signature) return Extent::needs(bytes.size() + 1);
        blame_newest(conversation, Event{"malformed_data"});
        return Extent::invalid();
    }

    std::size_t find_start(Conversation& /*conversation*/, Direction /*direction*/,
                           Bytes bytes) override {
        return starts_like_record(bytes) ? 0 : bytes.size();
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes head) override {
        const Bytes wire = after(head, transport() == Transport::tcp ? length_size : 0);
        Cursor in{wire};
        const std::optional<ber::Header> header = ber::read_header(in);
        if (!header || in.overrun()) {
            blame_newest(conversation, Event{"malformed_data"});
            return wire.empty();
        }
        if (header->tag.type != ber::Class::application) return true;
        add_message(conversation, direction, wire);
        const MessageType type{header->tag.number};
        request_ = is_request(type) ? std::optional{type} : std::nullopt;
        return true;
    }

    void add_message(Conversation& conversation, Direction direction, Bytes wire) const {
        ByteBuffer copy{conversation.memory(), wire};
        const std::optional<Fields> fields = read_fields(copy.view());
        if (!fields) return;
        auto& message = conversation.open<Message>(direction, std::move(copy), *fields);
        message.request = request_;
        if (fields->encryption && is_weak(*fields->encryption))
            message.raise(Event{"weak_encryption"});
        conversation.requests.inspect_stream[direction] = true;
    }

    std::optional<MessageType> request_;
};

}  // namespace

Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    if (sample.transport == Transport::udp)
        return starts_like_message(sample.bytes) ? Recognition::yes : Recognition::no;
    if (starts_like_record(sample.bytes)) return Recognition::yes;
    const bool may_become_one = sample.bytes.size() < length_size + longest_signature &&
                                Cursor{sample.bytes}.be32() <= longest_message;
    return may_become_one ? Recognition::undecided : Recognition::no;
}

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<MessageParser>(memory, connection.transport);
    };
}

}  // namespace hornbill::krb5
