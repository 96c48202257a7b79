#include "app/quic/parser.h"

#include "app/common/scattered_bytes.h"
#include "app/quic/hello.h"
#include "app/quic/initial_keys.h"

namespace hornbill::quic {
namespace {

constexpr std::uint64_t longest_hello = 65534;

// RFC 9000, section 12.4, and the frames that took the place of CRYPTO in gQUIC.
namespace frame {
constexpr unsigned padding = 0, ping = 1, ack = 2, ack_with_ecn = 3, crypto = 6;
constexpr unsigned gquic_crypto = 8, gquic_stream = 0x80;
}  // namespace frame

void skip_varints(Cursor& in, std::uint64_t count) {
    for (; count > 0 && !in.overrun(); --count) read_varint(in);
}

// RFC 9000, section 19.3
void skip_ack(Cursor& in, bool has_ecn) {
    skip_varints(in, 2);
    const std::uint64_t ranges = read_varint(in);
    skip_varints(in, 1 + (2 * ranges) + (has_ecn ? 3 : 0));
}

// The type's bits are 1fdooo ss: whether it has a length, and the sizes of the offset and the id.
Bytes take_gquic_stream_data(unsigned type, Cursor& in) {
    const unsigned offset_code = type >> 2U & 7U;
    in.skip((type & 3U) + 1);
    in.skip(offset_code == 0 ? 0 : offset_code + 1);
    return in.take((type & 0x20U) != 0 ? in.be16() : in.remaining());
}

class PacketParser final : public Parser {
public:
    explicit PacketParser(Memory& memory)
        : crypto_{ScatteredBytes{memory}, ScatteredBytes{memory}} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        for (Bytes rest = bytes; !rest.empty() && !said_hello_[direction];) {
            const std::optional<Header> header = read_header(rest);
            if (!header) return Parsed::failure();
            if (header->type == PacketType::data) break;
            rest = after(rest, header->bytes.size() + header->payload.size());
            Packet& packet = conversation.open<Packet>(direction, *header);
            if (header->type == PacketType::retry && direction == Direction::to_client)
                take_retry();
            if (header->type == PacketType::initial && !read_initial(direction, *header, packet))
                return Parsed::failure();
        }
        conversation.requests.stop_parsing = said_hello_.to_server && said_hello_.to_client;
        return {.used = bytes.size()};
    }

private:
    // The client starts again with other keys, but only once (RFC 9000, section 17.2.5.2).
    void take_retry() {
        if (!keys_ || std::exchange(has_retried_, true)) return;
        keys_.reset();
        said_hello_.to_server = false;
        crypto_.to_server.clear();
    }

    bool read_initial(Direction direction, const Header& header, Packet& packet) {
        if (!keys_) keys_ = InitialKeys::derive(header);
        ByteBuffer plain{packet.memory()};
        const bool is_sealed = keys_ && !header.payload.empty();
        if (is_sealed && !open(direction, header, plain)) {
            packet.raise("failed_decrypt");
            return false;
        }
        if (read_frames(direction, is_sealed ? plain.view() : header.payload, packet) &&
            read_hello_if_whole(direction, packet))
            return true;
        packet.raise("error_on_data");
        return false;
    }

    // A server takes a packet with a new id as a new connection, so a decoy cannot hide the hello.
    bool open(Direction direction, const Header& header, ByteBuffer& plain) {
        if (keys_->open(direction, header, plain)) return true;
        if (direction == Direction::to_client) return false;
        const std::optional<InitialKeys> fresh = InitialKeys::derive(header);
        if (!fresh || !fresh->open(direction, header, plain)) return false;
        keys_ = fresh;
        crypto_.to_server.clear();
        return true;
    }

    bool read_frames(Direction direction, Bytes frames, Packet& packet) {
        Cursor in{frames};
        while (!in.empty()) {
            const unsigned type = in.u8();
            if (type >= frame::gquic_stream) {
                read_gquic_hello(take_gquic_stream_data(type, in), packet);
            } else if (type == frame::crypto || type == frame::gquic_crypto) {
                const std::uint64_t offset = read_varint(in);
                const Bytes data = in.take(read_varint(in));
                if (type == frame::gquic_crypto) {
                    read_gquic_hello(data, packet);
                } else if (!in.overrun() && !add_crypto(direction, offset, data)) {
                    packet.raise("crypto_frag_too_long");
                    packet.hit(Limit{"hello_length"});
                }
            } else if (type == frame::ack || type == frame::ack_with_ecn) {
                skip_ack(in, type == frame::ack_with_ecn);
            } else if (type == frame::padding) {
                in.skip(std::min(in.rest().find_first_not_of('\0'), in.remaining()));
            } else if (type != frame::ping) {
                break;  // frames do not say how long they are
            }
        }
        return !in.overrun();
    }

    // Pieces that overlap are held twice while they wait.
    bool add_crypto(Direction direction, std::uint64_t offset, Bytes data) {
        ScatteredBytes& stream = crypto_[direction];
        const bool fills_hole = offset <= stream.front().size();
        return offset + data.size() <= longest_hello &&
               (fills_hole || stream.held() < 2 * longest_hello) && stream.add(offset, data);
    }

    bool read_hello_if_whole(Direction direction, Packet& packet) {
        Cursor in{crypto_[direction].front()};
        const std::uint8_t type = in.u8();
        const Bytes body = in.take(in.be24());
        if (in.overrun()) return true;
        said_hello_[direction] = read_tls_hello(type, body, packet);
        crypto_[direction].clear();
        return said_hello_[direction];
    }

    std::optional<InitialKeys> keys_;
    PerDirection<ScatteredBytes> crypto_;
    PerDirection<bool> said_hello_;  // all that follows is encrypted
    bool has_retried_ = false;
};

}  // namespace

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection&) -> Owned<Parser> {
        return make_owned<PacketParser>(memory, memory);
    };
}

}  // namespace hornbill::quic
