#include "app/smb/smb2.h"

#include "app/smb/commands.h"
#include "app/smb/pipes.h"
#include "app/smb/security.h"
#include "app/smb/transfers.h"

namespace hornbill::smb::smb2 {
namespace {

using enum Direction;

constexpr std::size_t most_dialects = 256;
constexpr std::uint32_t pipe_transceive = 0x0011c017;

// The header, and the offset of the next one.
std::pair<Header, std::uint32_t> read_header(Cursor& in) {
    constexpr std::uint32_t from_server = 1;
    constexpr std::uint32_t asynchronous = 2;

    Header header{.version = 2};
    in.skip(8);  // ProtocolId, StructureSize, CreditCharge
    header.status.code = in.le32();
    header.command = in.le16();
    in.skip(2);  // credits
    const std::uint32_t flags = in.le32();
    const std::uint32_t next = in.le32();
    header.message_id = in.le64();
    in.skip(4);  // Reserved
    header.tree = in.le32();
    header.session = in.le64();
    in.skip(16);  // Signature
    header.direction = (flags & from_server) != 0 ? to_client : to_server;
    if (header.direction == to_client && (flags & asynchronous) != 0) header.tree = 0;
    return {header, next};
}

// Reads one message. Each of its functions that returns a bool says whether that is well formed.
class Reader {
public:
    Reader(const Session& session, const Message& message)
        : session_{session},
          state_{session.state},
          message_{message},
          header_{message.header},
          in_{after(message.bytes, header_size + 2)} {}  // past StructureSize

    void read_request() {
        switch (Command2{header_.command}) {
            case Command2::negotiate: return or_malformed(negotiate_request());
            case Command2::session_setup: return session_setup_request();
            case Command2::tree_connect: return or_malformed(tree_connect_request());
            case Command2::create: return or_malformed(create_request());
            case Command2::close: return or_malformed(close_request());
            case Command2::read: return read_file_request();
            case Command2::write: return write_request();
            case Command2::ioctl: return or_malformed(ioctl_request());
            case Command2::set_info: return set_info_request();
            case Command2::query_info: return;
            case Command2::cancel: return session_.open_request(header_).complete();
            case Command2::tree_disconnect: state_.trees.take(tree_key(header_)); break;
        }
        session_.open_request(header_);
    }

    void read_response() {
        switch (Command2{header_.command}) {
            case Command2::negotiate: return negotiate_response();
            case Command2::read: return read_file_response();
            case Command2::ioctl: return ioctl_response();
            case Command2::tree_disconnect: state_.trees.take(tree_key(header_)); break;
            default: break;
        }
        Exchange* exchange = session_.answer(header_);
        if (exchange == nullptr) return;
        if (exchange->as<SessionSetup>() != nullptr) exchange->header = header_;
        if (!succeeded()) return;
        if (auto* tree = exchange->as<TreeConnect>()) tree_connect_response(*exchange, *tree);
        if (auto* create = exchange->as<Create>()) create_response(*create);
        if (in_.overrun()) exchange->raise(Event{"malformed_data"});
    }

private:
    bool succeeded() const { return header_.status.code == nt::success; }
    Handle handle() { return Handle::of(in_.take(16)); }
    ByteBuffer name(Bytes text) const { return decode_name(session_.memory(), text); }

    // A part that lies outside the message counts as an overrun.
    Bytes part(std::size_t offset, std::size_t size) {
        if (!message_.has(offset, size)) in_.skip(SIZE_MAX);
        return message_.at(offset, size);
    }
    Bytes part16() {
        const std::size_t offset = in_.le16();
        return part(offset, in_.le16());
    }
    Bytes part32() {
        const std::size_t offset = in_.le32();
        return part(offset, in_.le32());
    }

    void or_malformed(bool well_formed) const {
        if (!well_formed) session_.open_request(header_).raise(Event{"malformed_data"});
    }

    bool negotiate_request() {
        const std::size_t count = in_.le16();
        in_.skip(8);  // SecurityMode, Reserved, Capabilities
        const Handle guid = handle();
        in_.skip(8);  // the negotiate contexts
        const Bytes offers = first(in_.take(2 * count), 2 * most_dialects);
        if (in_.overrun()) return false;
        if (session_.find_negotiation(2) == nullptr)
            session_.open_request({.version = 2, .command = header_.command},
                                  Negotiation{{session_.memory(), offers}, guid});
        return true;
    }

    void negotiate_response() {
        Agreement agreement;
        Handle guid;
        if (succeeded()) {
            in_.skip(2);  // SecurityMode
            agreement.dialect = in_.le16();
            in_.skip(2);  // NegotiateContextCount
            guid = handle();
            in_.skip(8);  // Capabilities, MaxTransactSize
            agreement.largest_chunk.to_client = in_.le32();
            agreement.largest_chunk.to_server = in_.le32();
        }
        if (in_.overrun()) return;
        state_.agreement = std::move(agreement);
        if (server_allows_too_much(to_client))
            session_.blame_newest("negotiate_max_read_size_too_large");
        if (server_allows_too_much(to_server))
            session_.blame_newest("negotiate_max_write_size_too_large");

        // A client that can do both versions asks in the first (section 3.2.4.2.2.1).
        Exchange* exchange = session_.find_negotiation(2);
        if (exchange == nullptr) exchange = session_.find_negotiation(1);
        if (exchange == nullptr) return;
        std::get<Negotiation>(exchange->details).server_guid = guid;
        session_.settle(*exchange, header_.status);
    }

    bool server_allows_too_much(Direction direction) const {
        const std::uint64_t limit = state_.settings.largest_chunk(direction);
        return limit != 0 && state_.agreement.largest_chunk[direction] > limit;
    }

    void session_setup_request() {
        in_.skip(10);  // Flags, SecurityMode, Capabilities, Channel
        const std::size_t offset = in_.le16();
        const std::size_t size = in_.le16();
        if (!in_.overrun()) open_session_setup(session_, header_, message_.at(offset, size));
    }

    bool tree_connect_request() {
        in_.skip(2);  // Flags
        const Bytes path = part16();
        if (in_.overrun()) return false;
        session_.open_request(header_, TreeConnect{name(path)}).header.tree = 0;
        return true;
    }

    void tree_connect_response(Exchange& exchange, TreeConnect& tree) {
        constexpr std::uint8_t pipe = 2;
        tree.share_type = in_.u8();
        tree.is_pipe = tree.share_type == pipe;
        if (!in_.overrun()) session_.connect_tree(exchange, header_);
    }

    bool create_request() {
        in_.skip(34);  // from SecurityFlags to ShareAccess
        const std::uint32_t disposition = in_.le32();
        const std::uint32_t options = in_.le32();
        const Bytes path = part16();
        if (in_.overrun()) return false;
        session_.open_request(header_, Create{name(path), disposition, options});
        return true;
    }

    void create_response(Create& create) {
        in_.skip(6);  // OplockLevel, Flags, CreateAction
        create.times = Create::Times::read(in_);
        in_.skip(8);  // AllocationSize
        create.size = in_.le64();
        in_.skip(8);  // FileAttributes, Reserved2
        create.handle = handle();
        if (!in_.overrun()) session_.note_open_file(create, create.size);
    }

    bool close_request() {
        in_.skip(6);  // Flags, Reserved
        const Handle file = handle();
        if (in_.overrun()) return false;
        for (const Direction direction : both_directions)
            close_file(session_, file, direction, Status{nt::success});
        session_.open_request(header_);
        return true;
    }

    void read_file_request() {
        in_.skip(2);  // Padding, Flags
        const std::uint32_t size = in_.le32();
        const std::uint64_t offset = in_.le64();
        const Handle file = handle();
        if (in_.overrun()) return;
        if (exceeds_limits(session_, to_client, size)) {
            session_.blame_newest("read_request_too_large");
        } else {
            session_.remember(state_.reads, message_key(header_), {file, offset});
        }
    }

    void read_file_response() {
        if (header_.status.code == nt::pending) return;
        const std::optional<PendingRead> read = state_.reads.take(message_key(header_));
        if (read && header_.status.code == nt::end_of_file)
            reach_end_of_file(session_, read->handle);
        if (!header_.status.comes_with_data()) return;
        Chunk chunk{.start = in_.u8()};
        in_.skip(1);  // Reserved
        chunk.size = in_.le32();
        if (in_.overrun()) return session_.blame_newest("malformed_data");
        if (!admit(session_, message_, chunk) || !read) return;
        chunk.handle = read->handle;
        chunk.file_offset = read->offset;
        begin_chunk(session_, message_, chunk);
    }

    void write_request() {
        Chunk chunk{.start = in_.le16(), .size = in_.le32()};
        chunk.file_offset = in_.le64();
        chunk.handle = handle();
        if (in_.overrun()) return session_.blame_newest("malformed_data");
        if (admit(session_, message_, chunk)) begin_chunk(session_, message_, chunk);
    }

    bool ioctl_request() {
        in_.skip(2);  // Reserved
        const std::uint32_t function = in_.le32();
        const Handle pipe = handle();
        const Bytes input = part32();
        if (in_.overrun()) return false;
        if (function == pipe_transceive && session_.carries_calls(pipe, input)) {
            feed_pipe(session_, header_, pipe, input);
        } else {
            session_.open_request(header_, Ioctl{function});
        }
        return true;
    }

    void ioctl_response() {
        in_.skip(2);  // Reserved
        const std::uint32_t function = in_.le32();
        const Handle pipe = handle();
        in_.skip(8);  // the input
        const Bytes output = part32();
        if (function == pipe_transceive && session_.carries_calls(pipe) && !in_.overrun() &&
            header_.status.comes_with_data()) {
            feed_pipe(session_, header_, pipe, output);
        } else if (Exchange* exchange = session_.answer(header_);
                   exchange != nullptr && in_.overrun() && succeeded()) {
            exchange->raise(Event{"malformed_data"});
        }
    }

    // The classes of information are those of MS-FSCC, section 2.4.
    void set_info_request() {
        constexpr std::uint8_t of_file = 1;
        constexpr std::uint8_t rename_class = 10;
        constexpr std::uint8_t disposition_class = 13;

        if (in_.u8() != of_file) return;
        const std::uint8_t information_class = in_.u8();
        const std::size_t size = in_.le32();
        Cursor information{part(in_.le16(), size)};
        in_.skip(6);  // Reserved, AdditionalInformation
        const Handle file = handle();
        if (in_.overrun()) return;
        if (information_class == rename_class) {
            information.skip(16);  // ReplaceIfExists, Reserved, RootDirectory
            const Bytes new_name = information.take(information.le32());
            if (!information.overrun())
                session_.open_request(header_,
                                      Rename{session_.name_of_file(file), name(new_name), file});
        } else if (information_class == disposition_class && !information.empty()) {
            session_.open_request(
                header_, Disposition{name_in_compound(file), file, (information.u8() & 1U) != 0});
        }
    }

    // A compound acts on the file that it opens before that has a handle (section 3.2.4.1.4).
    ByteBuffer name_in_compound(const Handle& file) const {
        const std::uint64_t previous = header_.message_id - 1;
        const Exchange* before =
            session_.find(state_.by_message_id, previous, [&](const Exchange& each) {
                return each.as<Create>() != nullptr && each.awaits(to_client) &&
                       message_key(each.header) == Key{header_.session, previous};
            });
        if (before == nullptr) return session_.name_of_file(file);
        return session_.name_of_file(file, std::get<Create>(before->details).name.view());
    }

    const Session& session_;
    State& state_;
    const Message& message_;
    const Header& header_;
    Cursor in_;
};

}  // namespace

std::optional<Message> split_message(Bytes bytes) {
    Cursor in{bytes};
    const auto [header, next] = read_header(in);
    if (in.overrun() || format_of(bytes) != Format::smb2 || next > bytes.size())
        return std::nullopt;
    return Message{header, next > header_size ? first(bytes, next) : bytes};
}

bool ends_in_data(Bytes start) {
    Cursor in{start};
    const auto [header, next] = read_header(in);
    return next == 0 && Command2{header.command} ==
                            (header.direction == to_server ? Command2::write : Command2::read);
}

void read_message(const Session& session, const Message& message) {
    Reader reader{session, message};
    if (message.header.direction == to_server) {
        reader.read_request();
    } else {
        reader.read_response();
    }
}

}  // namespace hornbill::smb::smb2
