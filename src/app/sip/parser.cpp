#include "app/sip/parser.h"

#include <algorithm>

#include "app/common/blame.h"
#include "app/common/framed_parser.h"
#include "app/common/openings.h"
#include "app/sip/message.h"

namespace hornbill::sip {
namespace {

using FrameType = Named<frame_names>;

struct MessageFrames {
    FrameType line, headers, body;
};
constexpr MessageFrames request_frames{"request.line", "request.headers", "request.body"};
constexpr MessageFrames response_frames{"response.line", "response.headers", "response.body"};

// Over TCP a longer head is invalid, and the rest of a longer body is passed over.
constexpr std::size_t longest_head = 65536;
constexpr std::size_t longest_body = 65536;
constexpr std::size_t longest_request_line = 4096;  // that is recognised by its end

// Its methods are also verbs of HTTP, UPnP and Redis, so the rest of the line decides.
Recognition opens_request(const Sample& sample) {
    const Bytes bytes = sample.bytes;
    if (!is_upper(bytes.empty() ? '\0' : bytes.front())) return Recognition::no;
    const Halves line = cut(first(bytes, longest_request_line), '\n');
    if (line.found && trim(line.before).ends_with(" SIP/2.0")) return Recognition::yes;

    const Recognition method = opens_with(
        bytes, {"REGISTER ", "INVITE ", "ACK ", "BYE ", "CANCEL ", "REFER ", "PRACK ", "SUBSCRIBE ",
                "NOTIFY ", "PUBLISH ", "MESSAGE ", "INFO ", "OPTIONS ", "UPDATE "});
    if (method != Recognition::yes) return method;
    if (opens_with(cut(bytes, ' ').after, {"sip:", "sips:", "tel:"}) == Recognition::yes)
        return Recognition::yes;
    return line.found ? Recognition::no : Recognition::undecided;
}

// Empty lines between messages keep a connection alive (RFC 5626, section 3.5.1).
std::size_t keep_alive_size(Bytes bytes) {
    return first(bytes, bytes.find_first_not_of(line_end)).size();
}

const Message& add_message(Conversation& conversation, Direction direction, Bytes wire,
                           std::size_t head_size, bool indexes_fields) {
    auto& message = conversation.open<Message>(direction, wire, head_size);
    if (indexes_fields) message.index_fields();
    const MessageFrames& types =
        direction == Direction::to_server ? request_frames : response_frames;
    const std::size_t line_size = message.start.text.size() + line_end.size();
    conversation.frames.mark(types.line, first(wire, line_size), message.id);
    conversation.frames.mark(types.headers, after(first(wire, head_size), line_size), message.id);
    if (const Bytes body = after(wire, head_size + line_end.size()); !body.empty())
        conversation.frames.mark(types.body, body, message.id);
    return message;
}

class DatagramParser final : public Parser {
public:
    explicit DatagramParser(bool indexes_fields) : indexes_fields_{indexes_fields} {}

    bool is_blank() const override { return true; }

    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        conversation.frames.mark(FrameType{"pdu"}, bytes);
        if (keep_alive_size(bytes) == bytes.size()) return {.used = bytes.size()};
        const bool starts_well = StartLine::read(bytes, direction).has_value();
        const std::size_t end = bytes.find(end_of_head);
        if (!starts_well || end == Bytes::npos) {
            blame_newest(conversation,
                         starts_well ? Event{"incomplete_data"} : Event{"invalid_data"});
            return Parsed::failure();
        }
        add_message(conversation, direction, bytes, end + line_end.size(), indexes_fields_);
        return {.used = bytes.size()};
    }

private:
    bool indexes_fields_;
};

// Content-Length tells where a message ends (RFC 3261, section 18.3).
class StreamParser final : public FramedParser {
public:
    explicit StreamParser(bool indexes_fields)
        : FramedParser{Transport::tcp}, indexes_fields_{indexes_fields} {}

private:
    Extent measure(Conversation& conversation, Direction direction, Bytes bytes) override {
        if (const std::size_t size = keep_alive_size(bytes); size > 0) return Extent::of(size);
        std::size_t& searched = searched_[direction];
        const std::size_t end = first(bytes, longest_head).find(end_of_head, searched);
        if (end == Bytes::npos && bytes.size() < longest_head && is_letter(bytes[0])) {
            searched = bytes.size() - last(bytes, end_of_head.size() - 1).size();
            return Extent::needs(bytes.size() + 1);
        }
        if (end == Bytes::npos && bytes.size() >= longest_head)
            conversation.hit(Limit{"message_length"});
        const Bytes head = first(bytes, end);
        const std::optional<std::uint32_t> body_size = content_length(head);
        if (end == Bytes::npos || !body_size || !StartLine::read(head, direction)) {
            blame_newest(conversation, Event{"invalid_data"});
            return Extent::invalid();
        }
        if (*body_size > longest_body) conversation.hit(Limit{"message_length"});
        searched = end;
        const std::size_t body_start = end + end_of_head.size();
        conversation.frames.begin(FrameType{"pdu"}, bytes, body_start + *body_size);
        return Extent::with_tail(body_start + longest_body, body_start + *body_size);
    }

    bool read_message(Conversation& conversation, Direction direction, Bytes wire) override {
        if (keep_alive_size(wire) > 0) return true;
        const std::size_t head_size = std::exchange(searched_[direction], 0) + line_end.size();
        const Message& message =
            add_message(conversation, direction, wire, head_size, indexes_fields_);
        conversation.frames.assign(FrameType{"pdu"}, message.id);
        conversation.requests.inspect_stream[direction] = true;
        return true;
    }

    void note_gap(Conversation& /*conversation*/, Direction direction, std::uint64_t /*from_tail*/,
                  bool /*tail_ended*/) override {
        searched_[direction] = 0;
    }

    std::size_t find_start(Conversation& /*conversation*/, Direction direction,
                           Bytes bytes) override {
        return StartLine::read(bytes, direction) ? 0 : bytes.size();
    }

    PerDirection<std::size_t> searched_;  // the head does not end before this
    bool indexes_fields_;
};

}  // namespace

Recognition recognise(const Sample& sample) {
    const Recognition found =
        by_role(sample, opens_request(sample), opens_with(sample.bytes, {"SIP/2.0"}));
    return found == Recognition::reversed && !sample.midstream ? Recognition::no : found;
}

ParserFactory configure(const Setting& /*section*/, const Demand& demand) {
    const bool indexes_fields =
        std::ranges::any_of(demand.keywords, [](const std::string& keyword) {
            return keyword.starts_with("sip.") || keyword.starts_with("sdp.");
        });
    return [indexes_fields](Memory& memory, const Connection& connection) -> Owned<Parser> {
        if (connection.transport == Transport::udp)
            return make_owned<DatagramParser>(memory, indexes_fields);
        return make_owned<StreamParser>(memory, indexes_fields);
    };
}

}  // namespace hornbill::sip
