#include "app/websocket/parser.h"

#include <algorithm>

#include "app/common/transaction_limit.h"
#include "app/websocket/pdu.h"
#include "base/cursor.h"
#include "codec/inflate.h"

namespace hornbill::websocket {
namespace {

using namespace std::string_view_literals;
using FrameType = Named<frame_names>;

// What lies past the limit is inflated too, since later messages may refer to it, up to this much.
constexpr std::size_t most_inflated_in_vain = std::size_t{1} << 20U;
// All messages of one call are in memory at once. Inflating may add this much to them.
constexpr std::size_t most_inflated_at_once = std::size_t{16} << 20U;
constexpr std::size_t inflate_step = 32768;

// RFC 6455, section 5.2
struct Header {
    static std::optional<Header> read(Cursor& in) {
        Header header{.first_byte = in.u8()};
        const std::uint8_t second_byte = in.u8();
        header.size = second_byte & 0x7fU;
        if (header.size >= 126) header.size = header.size == 126 ? in.be16() : in.be64();
        if ((second_byte & 0x80U) != 0) header.mask = in.take(4);
        return in.overrun() ? std::nullopt : std::optional{header};
    }

    std::uint8_t first_byte;
    std::uint64_t size = 0;
    Bytes mask{};
};

// Nothing marks the start of a frame. But senders write whole ones, so after a gap bytes are
// believed if they are just some sound frames.
bool holds_whole_frames(Bytes bytes, Direction direction) {
    constexpr unsigned reserved_flags_and_opcodes = 0x34;
    for (Cursor in{bytes}; !in.empty();) {
        const std::optional<Header> header = Header::read(in);
        if (!header || (header->first_byte & reserved_flags_and_opcodes) != 0 ||
            header->mask.empty() != (direction == Direction::to_client) ||
            header->size > in.remaining() || header->first_byte == 0)
            return false;
        in.skip(header->size);
    }
    return true;
}

void append_unmasked(ByteBuffer& out, Bytes payload, Bytes mask) {
    if (mask.empty()) {
        out.append(payload);
        return;
    }
    const std::span<char> room = out.room(payload.size());
    for (std::size_t at = 0; at < payload.size(); ++at)
        room[at] = static_cast<char>(payload[at] ^ mask[at % 4]);
    out.commit(payload.size());
}

// Joins the fragments of one direction's messages, and undoes permessage-deflate (RFC 7692).
class MessageReader {
public:
    MessageReader(Memory& memory, const Settings& settings)
        : settings_{settings}, fragments_{memory} {}

    // `size` is that of the payload, even if it is not kept.
    void add(Pdu& pdu, std::size_t size) {
        const bool continues = std::exchange(in_message_, !pdu.is_final());
        if (!continues) is_compressed_ = pdu.is_compressed();
        if (continues || !pdu.is_final()) join(pdu, size);
        if (pdu.is_final() && is_compressed_ && settings_.keeps_payloads) inflate(pdu);
    }

    // A part of the stream is lost, and with it what later messages may refer to.
    void forget() {
        fragments_.release();
        joined_ = 0;
        inflater_.reset();
        in_message_ = false;
    }

private:
    void join(Pdu& pdu, std::size_t size) {
        const std::size_t room = settings_.longest_payload - joined_;
        if (room > 0 && size >= room) pdu.raise("reassembly_limit_reached");
        if (pdu.payload.size() > room) pdu.hit(Limit{"payload_size"});
        fragments_.append(first(pdu.payload.view(), room));
        joined_ += std::min(size, room);
        if (!pdu.is_final()) return;
        std::swap(pdu.payload, fragments_);
        fragments_.release();
        joined_ = 0;
    }

    // A payload that gives nothing is left as it was sent.
    void inflate(Pdu& pdu) {
        ByteBuffer& payload = pdu.payload;
        constexpr Bytes empty_block = "\0\0\xff\xff"sv;  // RFC 7692, section 7.2.2
        if (!inflater_) inflater_.emplace(payload.memory(), Inflater::Format::raw);
        payload.append(empty_block);
        Bytes input = payload.view();
        ByteBuffer plain{payload.memory()};
        // Small steps first, so that a short message does not hold a large block.
        std::size_t step = std::min(4 * input.size(), inflate_step);
        auto status = Inflater::Status::full;
        for (std::size_t spent = 0; status == Inflater::Status::full &&
                                    spent < settings_.longest_payload + most_inflated_in_vain;) {
            status = inflater_->inflate(input, plain, step);
            if (plain.size() > settings_.longest_payload) pdu.hit(Limit{"payload_size"});
            plain.truncate(settings_.longest_payload);
            spent += std::exchange(step, std::min(2 * step, inflate_step));
        }
        if (status != Inflater::Status::needs_input) inflater_.reset();
        payload.truncate(payload.size() - empty_block.size());
        if (!plain.empty() || status == Inflater::Status::needs_input) std::swap(payload, plain);
    }

    const Settings& settings_;
    ByteBuffer fragments_;
    std::size_t joined_ = 0;
    std::optional<Inflater> inflater_;
    bool in_message_ = false;
    bool is_compressed_ = false;
};

class PduParser final : public Parser {
public:
    PduParser(Memory& memory, const Settings& settings)
        : settings_{settings}, messages_{{memory, settings}, {memory, settings}} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (is_lost_[direction] && !holds_whole_frames(bytes, direction))
            return {.used = bytes.size()};
        is_lost_[direction] = false;
        awaited_[direction] = 0;
        std::size_t held = 0;
        for (Cursor in{bytes};;) {
            const std::size_t skipped = first(in.rest(), to_skip_[direction]).size();
            in.skip(skipped);
            to_skip_[direction] -= skipped;
            const Bytes start = in.rest();
            const std::size_t used = bytes.size() - start.size();
            if (is_overfull(conversation)) return {.used = used};
            const std::optional<Header> header = Header::read(in);
            if (!header) return {.used = used, .needed = start.size() + 1};

            const Bytes header_bytes = first(start, start.size() - in.remaining());
            const std::size_t size =
                std::min<std::uint64_t>(header->size, settings_.longest_payload);
            const Bytes payload = in.take(size);
            if (in.overrun()) {
                awaited_[direction] = header_bytes.size() + header->size;
                return {.used = used, .needed = header_bytes.size() + size};
            }
            Pdu& pdu = add_pdu(conversation, direction, *header, payload);
            conversation.frames.mark(FrameType{"header"}, header_bytes, pdu.id);
            conversation.frames.begin(FrameType{"pdu"}, start, header_bytes.size() + size, pdu.id);
            conversation.frames.mark(FrameType{"data"}, payload, pdu.id);

            if (held > bytes.size() + settings_.longest_payload + most_inflated_at_once) {
                pdu.hit(Limit{"compression_bomb"});
                pdu.raise("reassembly_limit_reached");
                return Parsed::failure();
            }
            held += pdu.payload.size();
        }
    }

    bool skip_gap(Conversation& /*conversation*/, Direction direction,
                  std::uint64_t size) override {
        std::uint64_t& to_skip = to_skip_[direction];
        if (size > to_skip) messages_[direction].forget();
        to_skip += std::exchange(awaited_[direction], 0);
        is_lost_[direction] = size > to_skip;
        to_skip -= std::min(size, to_skip);
        return true;
    }

private:
    Pdu& add_pdu(Conversation& conversation, Direction direction, const Header& header,
                 Bytes payload) {
        Pdu& pdu = conversation.open<Pdu>(direction);
        pdu.flags = header.first_byte & 0xf0U;
        pdu.opcode = header.first_byte & 0x0fU;
        if (!header.mask.empty()) pdu.mask = Cursor{header.mask}.be32();
        if (settings_.keeps_payloads) append_unmasked(pdu.payload, payload, header.mask);
        to_skip_[direction] = header.size - payload.size();
        if (to_skip_[direction] > 0) pdu.raise("skip_end_of_payload");
        if (to_skip_[direction] > 0 && settings_.keeps_payloads) pdu.hit(Limit{"payload_size"});
        // A control frame may come between the fragments of a message.
        if (!pdu.is_control()) messages_[direction].add(pdu, payload.size());
        if (pdu.is_final()) conversation.requests.inspect_stream[direction] = true;
        return pdu;
    }

    const Settings& settings_;
    PerDirection<std::uint64_t> to_skip_;
    PerDirection<std::uint64_t> awaited_;  // the size of a frame of which only the start is there
    PerDirection<bool> is_lost_;           // it is not known where frames start
    PerDirection<MessageReader> messages_;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    Settings settings = setting_rows.read(section);
    settings.keeps_payloads = demand.uses("websocket.payload") || demand.alerts_show_bodies;
    return [settings](Memory& memory, const Connection&) -> Owned<Parser> {
        return make_owned<PduParser>(memory, memory, settings);
    };
}

}  // namespace hornbill::websocket
