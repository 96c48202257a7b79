#include "app/smb/smb1.h"

#include "app/smb/pipes.h"
#include "app/smb/security.h"
#include "app/smb/transfers.h"

namespace hornbill::smb::smb1 {
namespace {

using enum Direction;

constexpr std::size_t andx_size = 4;
constexpr std::size_t longest_offers = 4096;

// Reads one command. Each of its functions that returns a bool says whether that is well formed.
class Reader {
public:
    Reader(const Session& session, const Message& message, const Block& block)
        : session_{session},
          state_{session.state},
          message_{message},
          header_{message_.header},
          block_{block},
          in_{block.words} {
        header_.command = code_of(block.command);
    }

    void read_request() {
        using enum Command1;
        switch (block_.command) {
            case negotiate: return or_malformed(negotiate_request());
            case session_setup_andx: return session_setup_request();
            case tree_connect_andx: return or_malformed(tree_connect_request());
            case nt_create_andx: return or_malformed(create_request());
            case close: return or_malformed(close_request());
            case rename: return or_malformed(rename_request());
            case read_andx: return read_file_request();
            case write_andx: return or_malformed(write_andx_request());
            case write:
            case write_and_close: return or_malformed(old_write_request());
            case transaction: return or_malformed(transaction_request());
            case transaction2: return transaction2_request();
            // These have no response of their own, or not always.
            case locking_andx:
            case nt_cancel:
            case transaction_secondary:
            case transaction2_secondary:
            case nt_transact_secondary: return session_.open_request(header_).complete();
            case tree_disconnect: state_.trees.take(tree_key(header_)); break;
            default: break;
        }
        session_.open_request(header_);
    }

    void read_response() {
        using enum Command1;
        switch (block_.command) {
            case negotiate: return negotiate_response();
            case read_andx: return read_file_response();
            case transaction: return transaction_response();
            case logoff_andx: return logoff_response();
            case close: close_response(); break;
            case tree_disconnect: state_.trees.take(tree_key(header_)); break;
            default: break;
        }
        Exchange* exchange = session_.answer(header_);
        if (exchange != nullptr && !add_response(*exchange))
            exchange->raise(Event{"malformed_data"});
    }

private:
    bool overrun() const { return in_.overrun() || !block_.is_whole; }
    std::size_t word_count() const { return block_.words.size() / 2; }
    StringReader strings() const {
        return {session_.memory(), message_.bytes, block_.bytes_offset};
    }

    Handle handle(Cursor& in) const {
        Handle file = Handle::of(in.take(2));
        file.user = static_cast<std::uint16_t>(header_.session);
        return file;
    }

    // A count and then an offset. A part that lies outside the message counts as an overrun.
    Bytes part() {
        const std::size_t size = in_.le16();
        const std::size_t offset = in_.le16();
        if (!message_.has(offset, size)) in_.skip(SIZE_MAX);
        return message_.at(offset, size);
    }

    void or_malformed(bool well_formed) const {
        if (!well_formed) session_.open_request(header_).raise(Event{"malformed_data"});
    }

    void blame_response() const {
        Exchange* exchange = session_.find_request(header_);
        if (exchange == nullptr) exchange = &session_.open_request(header_);
        exchange->raise(Event{"malformed_data"});
        session_.settle(*exchange, header_.status);
    }

    bool add_response(Exchange& exchange) {
        if (auto* setup = exchange.as<SessionSetup>()) {
            exchange.header = header_;
            return session_setup_response(*setup);
        }
        if (header_.status.code != nt::success) return true;
        if (auto* tree = exchange.as<TreeConnect>()) return tree_connect_response(exchange, *tree);
        if (auto* create = exchange.as<Create>()) return create_response(exchange, *create);
        return true;
    }

    bool negotiate_request() const {
        const Bytes offers = message_.at(block_.bytes_offset, longest_offers);
        if (offers.find('\0') == Bytes::npos) return false;
        if (Exchange* earlier = session_.find_negotiation(1)) {
            earlier->raise(Event{"duplicate_negotiate"});
            return true;
        }
        Exchange& exchange = session_.open_request({.version = 1, .command = header_.command},
                                                   Negotiation{{session_.memory(), offers}});
        for_each_offer(offers, [&](Bytes offer) {
            if (offer.size() < 2) exchange.raise(Event{"negotiate_malformed_dialects"});
        });
        return true;
    }

    void negotiate_response() {
        constexpr std::size_t nt_word_count = 17;
        Exchange* exchange = session_.find_negotiation(1);
        if (exchange == nullptr || overrun()) return;
        auto& negotiation = std::get<Negotiation>(exchange->details);
        if (word_count() == nt_word_count && block_.byte_count >= 16)
            negotiation.server_guid = Handle::of(message_.at(block_.bytes_offset, 16));
        const std::size_t chosen = in_.le16();
        std::size_t count = 0;
        for_each_offer(negotiation.offers.view(), [&](Bytes offer) {
            if (!offer.empty() && count++ == chosen)
                state_.agreement.dialect_name.emplace(session_.memory(), after(offer, 1));
        });
        if (chosen >= count) exchange->raise(Event{"negotiate_malformed_dialects"});
        session_.settle(*exchange, header_.status);
    }

    void session_setup_request() {
        constexpr std::size_t with_security_blob = 12;
        constexpr std::size_t with_two_passwords = 13;

        in_.skip(andx_size + 10);  // MaxBufferSize, MaxMpxCount, VcNumber, SessionKey
        const std::size_t size = in_.le16();
        if (overrun() || !message_.has(block_.bytes_offset, size)) return;
        StringReader text = strings();
        text.skip(size + (word_count() == with_two_passwords ? in_.le16() : 0U));
        const bool has_blob = word_count() == with_security_blob;
        if (!has_blob) {
            text.text();  // AccountName
            text.text();  // PrimaryDomain
        }
        header_.tree = 0;
        open_session_setup(session_, header_, message_.at(block_.bytes_offset, has_blob ? size : 0))
            .software.to_server = {text.text(), text.text()};
    }

    bool session_setup_response(SessionSetup& setup) {
        constexpr std::size_t with_security_blob = 4;
        StringReader text = strings();
        if (word_count() >= with_security_blob) {
            in_.skip(andx_size + 2);  // Action
            text.skip(in_.le16());
        }
        if (overrun() || text.failed()) return false;
        setup.software.to_client = {text.text(), text.text()};
        return true;
    }

    // Its user is gone, and may not be named.
    void logoff_response() const {
        Exchange* exchange =
            session_.find(state_.by_subject, header_.command, [&](const Exchange& each) {
                return each.header.version == 1 && each.header.command == header_.command &&
                       each.awaits(to_client);
            });
        if (exchange != nullptr) session_.settle(*exchange, header_.status);
    }

    bool tree_connect_request() {
        in_.skip(andx_size + 2);  // Flags
        StringReader text = strings();
        text.skip(in_.le16());  // Password
        TreeConnect tree{.share = text.text(), .service = {text.ascii(), std::nullopt}};
        if (overrun() || text.failed()) return false;
        // Suricata's rules and logs know the path with one of its two leading backslashes.
        if (tree.share.size() > 1) tree.share.drop_front(1);
        header_.tree = 0;
        session_.open_request(header_, std::move(tree));
        return true;
    }

    bool tree_connect_response(Exchange& exchange, TreeConnect& tree) const {
        StringReader text = strings();
        ByteBuffer service = text.ascii();
        if (text.failed()) return false;
        tree.is_pipe = service.view() == "IPC";
        tree.service.to_client = std::move(service);
        session_.connect_tree(exchange, header_);
        return true;
    }

    bool create_request() {
        in_.skip(andx_size + 31);  // from Reserved to ShareAccess
        StringReader text = strings();
        Create create{.name = text.text(), .disposition = in_.le32(), .options = in_.le32()};
        if (overrun() || text.failed()) return false;
        session_.open_request(header_, std::move(create));
        return true;
    }

    bool create_response(Exchange& exchange, Create& create) const {
        // With the extensions of MS-SMB there are more words than their count says.
        Cursor in{after(message_.bytes, block_.offset + 1 + andx_size + 1)};
        create.handle = handle(in);
        in.skip(4);  // CreateDisposition
        create.times = Create::Times::read(in);
        in.skip(4);               // ExtFileAttributes
        create.size = in.le64();  // the allocated size, as in Suricata
        if (in.overrun()) return false;
        exchange.status = Status{nt::success};
        session_.note_open_file(create, in.le64());  // EndOfFile
        return true;
    }

    bool close_request() {
        const Handle file = handle(in_);
        if (in_.overrun()) return false;
        close_file(session_, file, to_server);
        session_.remember(state_.requested_handles, message_key(header_), file);
        session_.open_request(header_);
        return true;
    }

    // Reads may be answered until now.
    void close_response() const {
        if (const auto file = state_.requested_handles.take(message_key(header_)))
            close_file(session_, *file, to_client);
    }

    bool rename_request() const {
        StringReader text = strings();
        const auto next_name = [&] {
            text.skip(1);  // BufferFormat
            return text.text();
        };
        Rename rename{.from = next_name(), .to = next_name()};
        if (text.failed()) return false;
        session_.open_request(header_, std::move(rename));
        return true;
    }

    void read_file_request() {
        in_.skip(andx_size);
        PendingRead read{.handle = handle(in_), .offset = in_.le32()};
        in_.skip(10);  // the counts, Timeout, Remaining
        if (in_.overrun()) return;
        read.offset |= std::uint64_t{in_.le32()} << 32U;  // 0 if it is absent
        session_.remember(state_.reads, message_key(header_), read);
    }

    void read_file_response() {
        const std::optional<PendingRead> read = state_.reads.take(message_key(header_));
        if (!header_.status.comes_with_data()) return;
        in_.skip(andx_size + 6);  // Available, DataCompactionMode, Reserved1
        Chunk chunk{.size = in_.le16()};
        chunk.start = in_.le16();
        chunk.size |= std::uint64_t{in_.le16()} << 16U;
        if (overrun()) return blame_response();
        if (!admit(session_, message_, chunk) || !read) return;
        chunk.handle = read->handle;
        chunk.file_offset = read->offset;
        begin_chunk(session_, message_, chunk);
    }

    bool write_andx_request() {
        in_.skip(andx_size);
        Chunk chunk{.handle = handle(in_), .file_offset = in_.le32()};
        in_.skip(8);  // Timeout, WriteMode, Remaining
        chunk.size = std::uint64_t{in_.le16()} << 16U;
        chunk.size |= in_.le16();
        chunk.start = in_.le16();
        if (overrun() || chunk.start < block_.bytes_offset) return false;
        chunk.file_offset |= std::uint64_t{in_.le32()} << 32U;  // 0 if it is absent
        if (admit(session_, message_, chunk)) begin_chunk(session_, message_, chunk);
        return true;
    }

    bool old_write_request() {
        const bool closes = block_.command == Command1::write_and_close;
        Chunk chunk{.handle = handle(in_), .size = in_.le16()};
        chunk.file_offset = in_.le32();
        // Before the data is a pad, or BufferFormat and DataLength.
        chunk.start = block_.bytes_offset + (closes ? 1 : 3);
        if (overrun() || !message_.has(chunk.start, chunk.size)) return false;
        begin_chunk(session_, message_, chunk);
        if (closes) close_file(session_, chunk.handle, to_server);
        session_.open_request(header_);
        return true;
    }

    struct TransactionRequest {
        Bytes parameters, data;
        Cursor setup;
    };

    TransactionRequest read_transaction() {
        in_.skip(18);  // from TotalParameterCount to Reserved2
        const Bytes parameters = part();
        const Bytes data = part();
        const std::size_t setup_count = in_.u8();
        in_.skip(1);  // Reserved3
        return {parameters, data, Cursor{in_.take(2 * setup_count)}};
    }

    bool transaction_request() {
        auto [parameters, data, setup] = read_transaction();
        if (overrun()) return false;
        setup.skip(2);  // Subcommand
        const Handle pipe = handle(setup);
        if (setup.overrun() || data.empty() || !session_.carries_calls(pipe, data)) return true;
        session_.remember(state_.requested_handles, message_key(header_), pipe);
        feed_pipe(session_, header_, pipe, data);
        return true;
    }

    void transaction_response() {
        const std::optional<Handle> pipe = state_.requested_handles.take(message_key(header_));
        Bytes data;
        if (word_count() > 0) {
            in_.skip(12);  // the total counts, Reserved1, and the parameters
            data = part();
        }
        if (overrun()) return blame_response();
        if (pipe && header_.status.comes_with_data()) {
            feed_pipe(session_, header_, *pipe, data);
        } else {
            session_.answer(header_);
        }
    }

    // Only those that rename or delete are recorded. Their levels are the classes of MS-FSCC plus
    // 1000 (MS-SMB, section 2.2.2.3.5).
    void transaction2_request() {
        constexpr std::uint16_t set_path_information = 6;
        constexpr std::uint16_t set_file_information = 8;
        constexpr std::uint16_t rename_level = 1010;
        constexpr std::uint16_t disposition_level = 1013;

        auto [parameters, data, setup] = read_transaction();
        const std::uint16_t subcommand = setup.le16();
        const bool by_path = subcommand == set_path_information;
        if (overrun() || (!by_path && subcommand != set_file_information)) return;
        Cursor in{parameters};
        const Handle file = by_path ? Handle{} : handle(in);
        const std::uint16_t level = in.le16();
        if (level != rename_level && level != disposition_level) return;
        ByteBuffer name = by_path ? decode_name(session_.memory(), after(parameters, 6),
                                                is_unicode(message_.bytes))
                                  : session_.name_of_file(file);

        Cursor information{data};
        if (level == rename_level) {
            information.skip(8);  // ReplaceIfExists, Reserved, RootDirectory
            const Bytes new_name = information.take(information.le32());
            if (!information.overrun())
                session_.open_request(
                    header_,
                    Rename{std::move(name), decode_name(session_.memory(), new_name), file});
        } else if (!information.empty()) {
            session_.open_request(header_,
                                  Disposition{std::move(name), file, (information.u8() & 1U) != 0});
        }
    }

    const Session& session_;
    State& state_;
    Message message_;
    Header& header_;
    const Block& block_;
    Cursor in_;
};

}  // namespace

void read_message(const Session& session, const Message& message) {
    // Clients chain a few commands. Many would make the same bytes be read again and again.
    constexpr std::size_t longest_chain = 64;

    std::optional block =
        Block{message.bytes, static_cast<Command1>(message.header.command), header_size};
    for (std::size_t count = 0; block; block = block->next(message.bytes)) {
        if (++count > longest_chain) return session.blame_newest("malformed_data");
        Reader reader{session, message, *block};
        if (message.header.direction == to_server) {
            reader.read_request();
        } else {
            reader.read_response();
        }
    }
}

}  // namespace hornbill::smb::smb1
