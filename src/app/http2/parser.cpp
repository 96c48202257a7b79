#include "app/http2/parser.h"

#include <algorithm>

#include "app/http/upgrade_note.h"
#include "app/http2/codes.h"
#include "app/http2/content.h"
#include "app/http2/hpack.h"
#include "app/http2/stream_table.h"
#include "base/text.h"

namespace hornbill::http2 {
namespace {

// A frame of this length is not waited for, but read as it comes once its start is there.
constexpr std::size_t long_frame = 65536;
constexpr std::size_t start_of_long_frame = 256;
constexpr std::size_t setting_size = 6;
// After a gap, this many typical frames in a row show that their borders are known again.
constexpr unsigned convincing_frames = 4;

void mark_frames(Frames& frames, Bytes start, std::size_t length, Frames::TransactionId id) {
    using Part = Named<frame_names>;
    frames.mark(Part{"hdr"}, first(start, FrameHeader::size), id);
    frames.begin(Part{"data"}, after(start, FrameHeader::size), length, id);
    frames.begin(Part{"pdu"}, start, FrameHeader::size + length, id);
}

// What precedes the data or the fields in a frame.
struct Prelude {
    Prelude(const FrameHeader& header, Cursor& in) {
        if (header.type == FrameType::continuation) return;
        if (header.type != FrameType::data && !header.carries_fields()) return;
        if (header.has(Flag::padded)) padding = in.u8();
        if (header.type == FrameType::push_promise) promised = in.be32() & ~reserved_bit;
        if (header.type == FrameType::headers && header.has(Flag::priority)) {
            in.skip(4);
            weight = in.u8();
        }
    }

    std::uint8_t padding = 0;
    std::optional<std::uint8_t> weight;
    std::uint32_t promised = 0;
};

class FrameParser final : public Parser {
public:
    FrameParser(Memory& memory, const Settings& settings, const Connection& connection)
        : settings_{settings},
          upgrade_note_{memory, connection.note},
          content_{memory, settings},
          streams_{memory, content_, settings.most_streams},
          senders_{{memory, settings}, {memory, settings}},
          is_midstream_{connection.midstream} {}

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        content_.begin_call();
        if (!upgrade_note_.empty()) adopt_upgraded_request(conversation);
        Call call{conversation, direction, senders_[direction], Cursor{bytes}};
        if (direction == Direction::to_server && !has_preface_ && !read_preface(call))
            return {.needed = client_preface.size()};
        Parsed parsed;
        while (!call.in.empty() && parsed.needed == 0 && !parsed.failed) {
            if (call.sender.left != 0) {
                read_payload(call, conversation.find<Stream>(call.sender.transaction));
            } else if (conversation.transactions.size() < Conversation::most_transactions) {
                parsed = begin_frame(call);
            } else {
                // Many of them are closed, and the engine frees those before the next packet.
                conversation.edit<Stream>(conversation.transactions.back())
                    .raise("too_many_streams");
                if (!settings_.can_wait) conversation.hit(EngineLimit{"transaction_limit"});
                parsed.failed = !settings_.can_wait;
                break;
            }
        }
        if (content_.has_seen_dns() && !std::exchange(is_doh_, true))
            conversation.requests.becomes = "doh2";
        content_.end_call(conversation);
        parsed.used = bytes.size() - call.in.remaining();
        return parsed;
    }

    bool skip_gap(Conversation& conversation, Direction direction, std::uint64_t size) override {
        Call call{conversation, direction, senders_[direction], Cursor{{}}};
        if (direction == Direction::to_server) has_preface_ = true;
        if (!skip_within_data(call, size)) {
            Sender& sender = call.sender;
            if (sender.block.is_open) end_block(call);
            sender.decoder.forget_table();
            sender.left = 0;
            sender.doubts = convincing_frames;
            streams_.skip_gap(conversation, direction);
        }
        content_.end_call(conversation);
        return true;
    }

private:
    // The fields of a HEADERS or PUSH_PROMISE frame, and of those that continue it.
    struct Block {
        ByteBuffer bytes;
        std::uint32_t sent_on = 0;  // the stream, which for a promise is not the one it is about
        std::uint32_t about = 0;
        std::uint64_t transaction = 0;
        bool is_open = false;
        bool ends_stream = false;
    };

    struct Sender {
        Sender(Memory& memory, const Settings& settings)
            : decoder{memory, settings}, block{ByteBuffer{memory}} {}

        FieldDecoder decoder;
        Block block;
        // Of the latest frame.
        FrameHeader header;
        std::uint64_t transaction = 0;
        std::size_t left = 0;                // of its payload
        std::size_t padding = 0;             // at the end of that
        std::optional<FrameHeader> awaited;  // of the next frame, until enough of that is there
        unsigned doubts = 0;
    };

    struct Call {
        Conversation& conversation;
        Direction direction;
        Sender& sender;
        Cursor in;
    };

    // Its names keep their case, so most rules do not see again what they saw in HTTP/1.
    void adopt_upgraded_request(Conversation& conversation) {
        const ByteBuffer note = std::move(upgrade_note_);
        Stream& stream = noted_stream(conversation, 1, FrameType::headers, Direction::to_server);
        Side& request = stream.sides.to_server;
        request.has_fields = true;
        stream.end(Direction::to_server);
        http::for_each_in_upgrade_note(note.view(), [&](Bytes name, Bytes value) {
            if (equals_nocase(name, "HTTP2-Settings")) {
                adopt_upgrade_settings(conversation, stream, value);
            } else {
                request.fields.add(equals_nocase(name, "Host") ? ":authority" : name, value);
            }
        });
    }

    void adopt_upgrade_settings(Conversation& conversation, Stream& request, Bytes text) {
        ByteBuffer payload{conversation.memory()};
        const bool is_base64 = append_decoded_base64(payload, text);
        if (!is_base64 || payload.size() % setting_size != 0)
            request.raise("invalid_http1_settings");
        if (!is_base64) return;
        Stream& own = noted_stream(conversation, 0, FrameType::settings, Direction::to_server);
        read_settings(own, Direction::to_server, Cursor{payload.view()});
    }

    // Returns false if it needs more bytes to tell.
    bool read_preface(Call& call) {
        const Bytes start = first(call.in.rest(), client_preface.size());
        const bool matches = client_preface.starts_with(start);
        if (matches && start.size() < client_preface.size()) return false;
        if (matches) call.in.skip(start.size());
        owes_preface_event_ = !matches && !is_midstream_;
        has_preface_ = true;
        return true;
    }

    // Returns whether the gap is all in one DATA frame, so that nothing else is lost.
    bool skip_within_data(Call& call, std::uint64_t size) {
        Sender& sender = call.sender;
        if (const std::optional<FrameHeader> awaited = std::exchange(sender.awaited, {})) {
            const Stream* const stream = streams_.find(call.conversation, awaited->stream());
            if (stream == nullptr) return false;
            sender.header = *awaited;
            sender.transaction = stream->id;
            sender.left = awaited->length;
            sender.padding = 0;
            size -= FrameHeader::size;
        }
        if (sender.header.type != FrameType::data || size > sender.left) return false;
        sender.left -= size;
        if (auto* const stream = call.conversation.find<Stream>(sender.transaction)) {
            content_.skip(*stream, call.direction, size);
            if (sender.left == 0) read_payload(call, stream);
        }
        return true;
    }

    // Passes over bytes until they start like a frame.
    void seek_frame(Call& call) const {
        for (; call.in.remaining() >= FrameHeader::size; call.in.skip(1)) {
            Cursor in{call.in.rest()};
            const FrameHeader header = FrameHeader::read(in);
            if (header.is_typical() && streams_.is_likely(header.stream())) return;
            call.sender.doubts = convincing_frames;
        }
    }

    Parsed begin_frame(Call& call) {
        Sender& sender = call.sender;
        if (sender.doubts > 0) seek_frame(call);
        const Bytes start = call.in.rest();
        Cursor in{start};
        const FrameHeader header = FrameHeader::read(in);
        const bool is_long = header.length >= long_frame;
        const std::size_t head_size = is_long ? start_of_long_frame : header.length;
        if (in.overrun()) return {.needed = FrameHeader::size};
        sender.awaited = header;
        if (in.remaining() < head_size) return {.needed = FrameHeader::size + head_size};
        sender.awaited.reset();
        if (sender.doubts > 0) --sender.doubts;
        call.in.skip(FrameHeader::size);
        if (header.type == FrameType::settings && header.length == 0) {
            mark_frames(call.conversation.frames, start, 0, {});
            return {};
        }

        const Bytes head = in.take(head_size);
        Cursor payload{head};
        const Prelude prelude{header, payload};
        Stream& stream = stream_for(call, header, prelude);
        mark_frames(call.conversation.frames, start, header.length, stream.id);
        if (is_long) stream.raise("long_frame_data");
        if (prelude.weight)
            add_signal(stream, call.direction, Signal::Kind::weight, *prelude.weight);

        const std::size_t prelude_size = head.size() - payload.remaining();
        call.in.skip(prelude_size);
        sender.header = header;
        sender.transaction = stream.id;
        sender.left = header.length - prelude_size;
        sender.padding = prelude.padding <= sender.left ? prelude.padding : 0;
        if (payload.overrun() || prelude.padding > sender.left) stream.raise("invalid_frame_data");
        if (header.carries_fields()) {
            begin_fields(call, stream);
        } else {
            read_control_frame(call, stream, header, payload);
        }
        read_payload(call, &stream);
        return {};
    }

    Stream& stream_for(Call& call, const FrameHeader& header, const Prelude& prelude) {
        const Block& block = call.sender.block;
        std::uint32_t number = header.stream();
        if (number != 0 && prelude.promised != 0) number = prelude.promised;
        if (continues(block, header)) number = block.about;
        Stream& stream = noted_stream(call.conversation, number, header.type, call.direction);
        if (number != 0 && stream.state == stage::closed && !may_come_late(header.type))
            stream.raise("stream_id_reuse");
        if (call.direction == Direction::to_server && std::exchange(owes_preface_event_, false))
            stream.raise("invalid_client_magic");
        return stream;
    }

    // The stream that a frame is for, with a note of the frame.
    Stream& noted_stream(Conversation& conversation, std::uint32_t number, FrameType type,
                         Direction direction) {
        Stream& stream = streams_.find_or_open(conversation, number, type, direction);
        Side& side = stream.sides[direction];
        side.frame_types.insert(static_cast<std::size_t>(type));
        if (++side.frames > settings_.most_frames) stream.raise("too_many_frames");
        stream.notes.changed = {true, true};
        return stream;
    }

    void add_signal(Stream& stream, Direction direction, Signal::Kind kind, std::uint32_t value,
                    std::uint16_t setting = 0) const {
        PoolVector<Signal>& signals = stream.sides[direction].signals;
        if (signals.size() < settings_.most_frames) {
            signals.push_back({kind, setting, value});
        } else {
            stream.hit(Limit{"max_frames"});
        }
    }

    void read_control_frame(Call& call, Stream& stream, const FrameHeader& header, Cursor in) {
        const Direction direction = call.direction;
        const auto signal = [&](bool has_right_length, Signal::Kind kind, std::uint32_t value) {
            if (has_right_length) {
                add_signal(stream, direction, kind, value);
            } else {
                stream.raise("invalid_frame_length");
            }
        };
        using enum Signal::Kind;
        switch (header.type) {
            case FrameType::settings: read_settings(stream, direction, in); break;
            case FrameType::goaway: {
                const std::uint32_t last_stream = in.be32() & ~reserved_bit;
                signal(header.length >= 8, goaway, in.be32());
                if (!in.overrun()) streams_.refuse_after(call.conversation, direction, last_stream);
                break;
            }
            case FrameType::priority:
                in.skip(4);  // the stream that it depends on
                signal(header.length == 5, weight, in.u8());
                break;
            case FrameType::window_update:
                signal(header.length == 4, window, in.be32() & ~reserved_bit);
                break;
            case FrameType::rst_stream:
                signal(header.length == 4, reset, in.be32());
                if (header.length == 4) streams_.reset(call.conversation, stream, direction);
                break;
            default: break;
        }
    }

    void read_settings(Stream& stream, Direction direction, Cursor in) {
        while (in.remaining() >= setting_size) {
            const std::uint16_t id = in.be16();
            const std::uint32_t value = in.be32();
            if (id == header_table_size) senders_[opposite(direction)].decoder.allow_table(value);
            add_signal(stream, direction, Signal::Kind::setting, value, id);
        }
    }

    static bool continues(const Block& block, const FrameHeader& header) {
        return header.type == FrameType::continuation && block.is_open &&
               block.sent_on == header.stream();
    }

    void begin_fields(Call& call, Stream& stream) {
        const FrameHeader& header = call.sender.header;
        Block& block = call.sender.block;
        stream.sides[call.direction].has_fields = true;
        if (continues(block, header)) return;
        if (block.is_open) end_block(call);
        block = {.bytes = std::move(block.bytes),
                 .sent_on = header.stream(),
                 .about = stream.number,
                 .transaction = stream.id,
                 .is_open = true,
                 .ends_stream = header.type == FrameType::headers && header.has(Flag::end_stream)};
        if (header.type == FrameType::push_promise && call.direction == Direction::to_client)
            stream.reach(stage::reserved);
    }

    // `stream` is null if the engine has freed it in the middle of a long frame.
    void read_payload(Call& call, Stream* stream) {
        Sender& sender = call.sender;
        const FrameHeader& header = sender.header;
        const Bytes part = call.in.take(std::min(sender.left, call.in.remaining()));
        const Bytes content = first(part, sender.left - std::min(sender.left, sender.padding));
        sender.left -= part.size();
        if (header.carries_fields()) {
            const std::size_t room = settings_.longest_block - sender.block.bytes.size();
            sender.block.bytes.append(first(content, room));
            if (content.size() > room) call.conversation.hit(Limit{"header_size"});
            if (content.size() > room && stream != nullptr)
                stream->raise("reassembly_limit_reached");
            if (sender.left == 0 && header.has(Flag::end_headers)) end_block(call);
        } else if (header.type == FrameType::data && stream != nullptr) {
            read_data(*stream, call.direction, content,
                      sender.left == 0 && header.has(Flag::end_stream));
        }
        if (sender.left == 0) call.conversation.requests.inspect_stream[call.direction] = true;
    }

    void read_data(Stream& stream, Direction direction, Bytes data, bool is_last) {
        if (stream.number == 0) {
            stream.raise("data_stream_zero");
            return;
        }
        content_.read_data(stream, direction, data);
        if (is_last) {
            streams_.end(stream, direction);
        } else {
            stream.reach(direction == Direction::to_server ? stage::client_data
                                                           : stage::server_data);
        }
    }

    // Even a block that nothing will read may change the table.
    void end_block(Call& call) {
        Block& block = call.sender.block;
        auto* const stream = call.conversation.find<Stream>(block.transaction);
        FieldList unread{call.conversation.memory()};
        FieldList& fields = stream != nullptr ? stream->sides[call.direction].fields : unread;
        const std::size_t first_new = fields.size();
        const Events events =
            call.sender.decoder.decode(block.bytes.view(), fields, call.conversation.limits_hit);
        block.bytes.release();
        block.is_open = false;
        if (stream == nullptr) return;
        stream->raise(events);
        stream->reopen(call.direction, stage::open);
        content_.read_fields(*stream, call.direction, first_new);
        if (block.ends_stream) streams_.end(*stream, call.direction);
    }

    const Settings& settings_;
    ByteBuffer upgrade_note_;
    ContentReader content_;
    StreamTable streams_;
    PerDirection<Sender> senders_;
    bool is_midstream_;
    bool has_preface_ = false;
    bool owes_preface_event_ = false;  // it waits for a transaction
    bool is_doh_ = false;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    constexpr std::uint32_t minimal_inspect_size = 32768;
    Settings settings = setting_rows.read(section);
    // The rest of the engine's limit is for those that are closed but not yet freed.
    settings.most_streams =
        std::clamp<std::size_t>(settings.most_streams, 1, Conversation::most_transactions * 3 / 4);
    settings.can_wait = !demand.inline_inspection;
    settings.file = demand.file_settings(minimal_inspect_size);
    settings.dns.lists_host_names = demand.uses("dns.response.rrname");
    if (demand.uses("http.request_body") || demand.uses("http.response_body"))
        settings.file.content.wanted = true;
    settings.ranges = http::range_terms(demand, settings.file);
    return [settings](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<FrameParser>(memory, memory, settings, connection);
    };
}

}  // namespace hornbill::http2
