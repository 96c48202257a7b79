#pragma once

#include "app/http/body_writer.h"
#include "app/http/exchange.h"
#include "app/http/field_reader.h"
#include "protocol/parser.h"

namespace hornbill::http {

inline constexpr auto frame_names = std::to_array<std::string_view>({"request", "response"});

// What the two directions of a connection share.
struct Session {
    const Settings& settings;
    RangeCollector ranges;
    std::uint16_t server_port = 0;
    DecodingLedger decoding{};
    std::uint32_t warnings = 0;
    bool tunnelled = false;  // what follows is not HTTP
    // The exchange whose body the client will not send, since the server has turned it down.
    std::optional<std::uint64_t> refused_body;
};

// Frames the messages of one direction (RFC 9112). It does what requests and responses have in
// common, and leaves the rest to a subclass for each.
class MessageReader {
public:
    MessageReader(Session& session, Direction direction)
        : session_{session},
          fields_{direction},
          body_{direction, session.ranges},
          direction_{direction} {}
    MessageReader(const MessageReader&) = delete;
    MessageReader& operator=(const MessageReader&) = delete;

    Parsed parse(Conversation& conversation, Bytes bytes);
    void skip_gap(Conversation& conversation, std::uint64_t size);
    void finish(Conversation& conversation, Bytes unused);

protected:
    ~MessageReader() = default;

    enum class Step : std::uint8_t {
        idle,
        start_line,
        header,
        counted_body,
        endless_body,  // it ends with the connection
        chunk_size,
        chunk,
        chunk_end,
        lost_chunks,  // a gap has hidden where they start
        trailer,
        aftermath,     // the message is over, unless what follows is more of its body
        await_tunnel,  // after a CONNECT request
        discard,
    };

    enum class Outcome : std::uint8_t { go_on, wait, fail };

    // One call from the engine.
    struct Pass {
        Conversation& conversation;
        Bytes input;
        Exchange* exchange;  // null between messages
        bool at_end = false;
    };

    // Finds or opens the exchange of the message that starts here. Null if there are too many.
    virtual Exchange* begin_message(Conversation& conversation) = 0;
    virtual Outcome read_start_line(Pass& pass) = 0;
    // Decides how the body is framed.
    virtual Outcome end_header(Pass& pass) = 0;
    // For the steps `aftermath` and `await_tunnel`.
    virtual Outcome read_aftermath(Pass& pass) = 0;
    virtual void end_message(Pass& pass) = 0;
    // For a message that cannot be framed any further.
    virtual Outcome give_up(Pass& /*pass*/) { return Outcome::fail; }
    // The exchange to which a gap between messages is put down, if any.
    virtual Exchange* exchange_for_gap(Conversation& conversation) = 0;

    Exchange* open_exchange(Conversation& conversation) const;
    // The line at the front with its end, if that has come. At the end of the stream, all of it.
    std::optional<Bytes> peek_line(const Pass& pass, bool cr_ends_it = false);
    Outcome await_line(Pass& pass) const;
    Outcome refuse_long_line(Pass& pass) const;
    void use(Pass& pass, std::size_t size);
    // Surplus line ends after a header would spoil the recognition of what a tunnel holds.
    void skip_surplus_line_ends(Pass& pass);

    Bytes keep_start_line(Pass& pass, Bytes line);
    void keep_version(Exchange& exchange, Bytes version) const;
    std::optional<std::uint64_t> read_content_length(Exchange& exchange, Bytes field) const;
    // `size` is for a counted body.
    void expect_body(Pass& pass, Step step, std::uint64_t size = 0);
    void write_body(Pass& pass, Bytes bytes);
    // Returns whether a file was open.
    bool complete(Pass& pass);
    std::uint64_t position() const { return position_; }

    Session& session_;
    Step step_ = Step::idle;

private:
    Pass start_pass(Conversation& conversation, Bytes input);
    bool run(Pass& pass);
    // Returns `size`.
    std::uint64_t skip_body(Pass& pass, std::uint64_t size);
    void copy_unfinished_line(const Pass& pass, bool is_new);
    void read_unfinished_line(Pass& pass);
    Outcome take_step(Pass& pass);
    Outcome start_message(Pass& pass);
    Outcome read_fields(Pass& pass);
    Outcome read_body(Pass& pass);
    Outcome read_chunk_size(Pass& pass);
    Outcome refuse_chunk_size(Pass& pass);
    Outcome read_chunk_end(Pass& pass);
    Outcome read_lost_chunks(Pass& pass);
    void adjust_raw_inspection(Pass& pass, bool body_was_inspected);
    void end_frame(Frames& frames) const;
    void count_warnings(Exchange& exchange);

    FieldReader fields_;
    BodyWriter body_;
    ByteBuffer unfinished_line_;  // the engine drops the unused bytes before a gap
    std::uint64_t exchange_id_ = 0;
    std::uint64_t remaining_ = 0;  // of a counted body or a chunk
    std::uint64_t position_ = 0;   // in the stream, of the first byte that is not used
    std::uint64_t message_start_ = 0;
    std::size_t searched_ = 0;  // for a line's end, of the bytes that will be offered again
    Direction direction_;
};

}  // namespace hornbill::http
