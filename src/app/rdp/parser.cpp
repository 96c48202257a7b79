#include "app/rdp/parser.h"

#include "app/common/framed_parser.h"
#include "app/rdp/message.h"

namespace hornbill::rdp {
namespace {

// RFC 1006, section 6.
constexpr unsigned tpkt_version = 3;
constexpr std::size_t tpkt_header_size = 4;
// RFC 5246, section 6.2.1.
constexpr unsigned first_tls_content = 20;
constexpr unsigned tls_alert = 21;
constexpr unsigned tls_handshake = 22;
constexpr unsigned last_tls_content = 24;
constexpr std::size_t tls_header_size = 5;

// TPKT packets, and then TLS records if both sides agree on that.
class ConnectionParser final : public FramedParser {
public:
    ConnectionParser() : FramedParser{Transport::tcp} {}

private:
    Extent measure(Conversation& /*conversation*/, Direction /*direction*/, Bytes bytes) override {
        Cursor in{bytes};
        const unsigned type = in.u8();
        const bool is_tls = type >= first_tls_content && type <= last_tls_content;
        if (!is_tls && type != tpkt_version) return Extent::invalid();
        in.skip(is_tls ? 2 : 1);
        const std::size_t size = in.be16();
        if (in.overrun()) return Extent::needs(is_tls ? tls_header_size : tpkt_header_size);
        if (is_tls) return Extent::of(tls_header_size + size);
        return size < tpkt_header_size ? Extent::invalid() : Extent::of(size);
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes head) override {
        const unsigned type = Cursor{head}.u8();
        bool& is_over = conversation.requests.stop_parsing;
        std::optional<Payload> payload;
        if (type == tpkt_version) {
            payload = read_packet(after(head, tpkt_header_size), direction);
        } else if (direction == Direction::to_client) {
            if (type == tls_handshake) payload = read_certificates(after(head, tls_header_size));
            // Once the server encrypts, no certificate will be seen.
            is_over = type != tls_handshake && type != tls_alert;
        }
        if (!payload) return true;
        conversation.open<Message>(direction, *payload);
        conversation.requests.inspect_stream[direction] = true;
        is_over = payload->kind == Kind::connect_response || payload->kind == Kind::tls_handshake;
        return true;
    }
};

}  // namespace

Recognition recognise(const Sample& sample) {
    return sample.likely && Cursor{sample.bytes}.u8() == tpkt_version ? Recognition::yes
                                                                      : Recognition::no;
}

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection&) -> Owned<Parser> {
        return make_owned<ConnectionParser>(memory);
    };
}

}  // namespace hornbill::rdp
