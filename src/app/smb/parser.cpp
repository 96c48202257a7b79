// Cuts the stream into messages, and hands each to the reader of its version.
#include "app/smb/parser.h"

#include "app/common/framed_parser.h"
#include "app/smb/smb1.h"
#include "app/smb/smb2.h"
#include "app/smb/transfers.h"

namespace hornbill::smb {
namespace {

// With this much of a read or write, the rest is passed on as it comes.
constexpr std::size_t smallest_head = 512;
constexpr std::size_t transform_header_size = 52;  // MS-SMB2, section 2.2.41

struct Layer {
    FrameType whole, header, data;
    std::size_t header_size;
};
constexpr Layer netbios_layer{"nbss.pdu", "nbss.hdr", "nbss.data", NetbiosHeader::size};
constexpr Layer smb1_layer{"smb1.pdu", "smb1.hdr", "smb1.data", smb1::header_size};
constexpr Layer smb2_layer{"smb2.pdu", "smb2.hdr", "smb2.data", smb2::header_size};
constexpr Layer encrypted_layer{"smb3.pdu", "smb3.hdr", "smb3.data", transform_header_size};

void mark_frames(Frames& frames, const Layer& layer, Bytes head, std::uint64_t tail) {
    const std::uint64_t size = head.size() + tail;
    frames.begin(layer.whole, head, size);
    frames.begin(layer.header, head, layer.header_size);
    if (size > layer.header_size)
        frames.begin(layer.data, after(head, layer.header_size), size - layer.header_size);
}

bool need_not_be_whole(Bytes start) {
    if (NetbiosHeader{Cursor{start}}.type != NetbiosHeader::session_message) return true;
    const Bytes message = after(start, NetbiosHeader::size);
    switch (format_of(message)) {
        case Format::smb1: return smb1::ends_in_data(message);
        case Format::smb2: return smb2::ends_in_data(message);
        case Format::encrypted:
        case Format::none: break;
    }
    return has_magic(message);  // encrypted or compressed
}

class MessageParser final : public FramedParser {
public:
    MessageParser(Memory& memory, const Settings& settings, bool midstream)
        : FramedParser{Transport::tcp}, state_{memory, settings} {
        if (midstream)
            for (const Direction direction : both_directions) lose_place(direction);
    }

private:
    Extent measure(Conversation& conversation, Direction /*direction*/, Bytes bytes) override {
        set_depth(conversation);
        if (bytes.size() < NetbiosHeader::size) return Extent::needs(NetbiosHeader::size);
        const std::size_t size = NetbiosHeader::size + NetbiosHeader{Cursor{bytes}}.length;
        if (size <= std::max(bytes.size(), smallest_head)) return Extent::of(size);
        if (bytes.size() < smallest_head) return Extent::with_tail(smallest_head, size);
        return need_not_be_whole(bytes) ? Extent::with_tail(bytes.size(), size) : Extent::of(size);
    }

    std::size_t start_size() const override { return NetbiosHeader::size + magic_size; }

    std::size_t find_start(Conversation& conversation, Direction /*direction*/,
                           Bytes bytes) override {
        set_depth(conversation);
        return find_message(bytes);
    }

    void set_depth(Conversation& conversation) {
        if (!std::exchange(depth_is_set_, true))
            conversation.requests.stream_depth = state_.settings.stream_depth;
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes head) override {
        const Session session{conversation, state_};
        if (!session.has_room()) return false;
        expire_files(session);
        state_.sinks[direction] = {};

        const NetbiosHeader netbios{Cursor{head}};
        const Bytes bytes = after(head, NetbiosHeader::size);
        const std::uint64_t tail = netbios.length - bytes.size();
        mark_frames(conversation.frames, netbios_layer, head, tail);
        if (netbios.type != NetbiosHeader::session_message || bytes.empty()) return true;
        switch (format_of(bytes)) {
            case Format::smb1: return read_smb1(session, direction, bytes, tail);
            case Format::smb2: return read_smb2(session, direction, bytes, tail);
            case Format::encrypted: return read_encrypted(session, bytes, tail);
            case Format::none: break;
        }
        return has_magic(bytes) || give_up(session);
    }

    static bool give_up(const Session& session) {
        session.blame_newest("malformed_data");
        return false;
    }

    static bool read_smb1(const Session& session, Direction direction, Bytes bytes,
                          std::uint64_t tail) {
        std::optional<Message> message = smb1::split_message(bytes);
        if (!message) return give_up(session);
        message->tail = tail;
        mark_frames(session.conversation.frames, smb1_layer, bytes, tail);
        if (message->header.direction == direction) smb1::read_message(session, *message);
        return true;
    }

    static bool read_smb2(const Session& session, Direction direction, Bytes bytes,
                          std::uint64_t tail) {
        while (!bytes.empty()) {
            if (!session.has_room()) return false;
            std::optional<Message> message = smb2::split_message(bytes);
            if (!message) return give_up(session);
            message->tail = tail;
            mark_frames(session.conversation.frames, smb2_layer, message->bytes, tail);
            if (message->header.direction == direction) smb2::read_message(session, *message);
            bytes = after(bytes, message->bytes.size());
        }
        return true;
    }

    static bool read_encrypted(const Session& session, Bytes bytes, std::uint64_t tail) {
        Cursor in{after(bytes, 36)};  // past the signature and the nonce
        if (transform_header_size + in.le32() > bytes.size() + tail) return give_up(session);
        mark_frames(session.conversation.frames, encrypted_layer, bytes, tail);
        return true;
    }

    void read_tail(Conversation& conversation, Direction direction, Bytes part,
                   bool /*is_last*/) override {
        continue_chunk({conversation, state_}, direction, part);
    }

    void note_gap(Conversation& conversation, Direction direction, std::uint64_t from_tail,
                  bool /*tail_ended*/) override {
        skip_in_chunk({conversation, state_}, direction, from_tail);
        if (from_tail > 0 && !has_lost_place(direction)) return;

        // Whole messages may be missing.
        state_.last_gap = conversation.now;
        for (auto& [key, bytes] : state_.partial_pdus)
            if (key.second == direction) bytes.release();
        if (direction == Direction::to_client) {
            state_.doubtful_before = conversation.opened();
            return;
        }
        for (const Transaction& each : conversation.transactions)
            if (as_exchange(each).as<PipeCall>() != nullptr && as_exchange(each).awaits(direction))
                conversation.edit(each).advance(direction, message_complete);
    }

    State state_;
    bool depth_is_set_ = false;
};

}  // namespace

ParserFactory configure(const Setting& section, const Demand& demand) {
    constexpr std::uint32_t minimal_inspect_size = 32768;
    Settings settings = setting_rows.read(section);
    settings.files = demand.file_settings(minimal_inspect_size);
    settings.rules_read_calls = demand.uses("dcerpc.iface") || demand.uses("dcerpc.opnum") ||
                                demand.uses("dcerpc.stub_data");
    return [settings](Memory& memory, const Connection& connection) -> Owned<Parser> {
        return make_owned<MessageParser>(memory, memory, settings, connection.midstream);
    };
}

std::size_t find_message(Bytes bytes) {
    constexpr std::size_t before_name = NetbiosHeader::size + 1;
    for (std::size_t at = bytes.find("SMB", before_name); at != Bytes::npos;
         at = bytes.find("SMB", at + 1)) {
        const Bytes start = after(bytes, at - before_name);
        if (NetbiosHeader{Cursor{start}}.type == NetbiosHeader::session_message &&
            format_of(after(start, NetbiosHeader::size)) != Format::none)
            return at - before_name;
    }
    return bytes.size();
}

}  // namespace hornbill::smb
