#include "app/rfb/parser.h"

#include "app/rfb/handshake.h"
#include "base/cursor.h"

namespace hornbill::rfb {
namespace {

// The message that is due (RFC 6143, sections 7.1 to 7.3).
enum class Step : std::uint8_t {
    server_version,
    client_version,
    imposed_security,  // in version 3.3 the server decides
    offered_security,
    chosen_security,
    challenge,
    response,
    security_result,
    failure_reason,
    client_init,
    server_init,
    nothing,  // what follows cannot be read, but the handshake may not be over
};

// A reason or a desktop's name.
constexpr std::size_t longest_text = 65536;

struct Layout {
    Direction direction;
    std::size_t fixed_size;
    std::size_t length_size = 0;  // the fixed part ends with the length of what follows
};

constexpr Layout layout_of(Step step) {
    using enum Direction;
    switch (step) {
        case Step::server_version: return {to_client, version_size};
        case Step::client_version: return {to_server, version_size};
        case Step::imposed_security:
        case Step::security_result: return {to_client, 4};
        case Step::offered_security: return {to_client, 1, 1};
        case Step::challenge: return {to_client, 16};
        case Step::response: return {to_server, 16};
        case Step::failure_reason: return {to_client, 4, 4};
        case Step::server_init: return {to_client, 24, 4};
        default: return {to_server, 1};
    }
}

class HandshakeParser final : public Parser {
public:
    // One message at a time.
    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        const Layout layout = layout_of(step_);
        auto* handshake = conversation.find<Handshake>(0);
        if (step_ == Step::nothing) return {.used = bytes.size()};
        if (direction != layout.direction ||
            (handshake == nullptr && step_ != Step::server_version)) {
            end(conversation, handshake, "confused_state");
            return {.used = bytes.size()};
        }
        if (bytes.size() < layout.fixed_size) return {.needed = layout.fixed_size};
        Cursor length{last(first(bytes, layout.fixed_size), layout.length_size)};
        const std::size_t text_size = layout.length_size == 1 ? length.u8() : length.be32();
        if (text_size > longest_text) {
            conversation.hit(Limit{"text_length"});
            end(conversation, handshake, "malformed_message");
            return {.used = bytes.size()};
        }
        const std::size_t size = layout.fixed_size + text_size;
        if (bytes.size() < size) return {.needed = size};

        const Bytes message = first(bytes, size);
        if (step_ <= Step::client_version && !read_version(message)) return Parsed::failure();
        if (handshake == nullptr) handshake = &conversation.open<Handshake>();
        conversation.frames.mark(Named<frame_names>{"pdu"}, message);
        conversation.requests.inspect_stream[direction] = true;
        handshake->notes.changed = {true, true};
        step_ = read(conversation, *handshake, message);
        return {.used = size};
    }

private:
    static void end(Conversation& conversation, Handshake& handshake) {
        for (const Direction direction : both_directions)
            handshake.advance(direction, message_complete);
        conversation.requests.stop_parsing = true;
    }

    static Step end(Conversation& conversation, Handshake* handshake, Event event) {
        conversation.requests.stop_parsing = true;
        if (handshake == nullptr) return Step::nothing;
        handshake->raise(event);
        end(conversation, *handshake);
        return Step::nothing;
    }

    // Returns what is due next.
    Step read(Conversation& conversation, Handshake& handshake, Bytes message) const {
        Cursor in{message};
        switch (step_) {
            case Step::server_version:
                handshake.versions.to_client.assign(*read_version(message));
                return Step::client_version;
            case Step::client_version:
                handshake.versions.to_server.assign(*read_version(message));
                return read_version(message) == "003.003" ? Step::imposed_security
                                                          : Step::offered_security;
            case Step::offered_security:
                return in.u8() == 0 ? Step::failure_reason : Step::chosen_security;
            case Step::imposed_security:
            case Step::chosen_security:
                handshake.security = Security{step_ == Step::chosen_security ? in.u8() : in.be32()};
                return start_security(conversation, handshake);
            case Step::challenge: handshake.challenge.assign(message); return Step::response;
            case Step::response: handshake.response.assign(message); return Step::security_result;
            case Step::security_result:
                handshake.security_result = in.be32();
                if (handshake.security_result > 1U)
                    return end(conversation, &handshake, "unknown_security_result");
                return handshake.security_result == 0U ? Step::client_init : Step::failure_reason;
            case Step::failure_reason:
                handshake.failure_reason.emplace(conversation.memory(), after(message, 4));
                break;
            case Step::client_init: handshake.shared = in.u8() != 0; return Step::server_init;
            case Step::server_init:
                handshake.framebuffer = {in.be16(),
                                         in.be16(),
                                         {in.u8(), in.u8(), in.u8(), in.u8(), in.be16(), in.be16(),
                                          in.be16(), in.u8(), in.u8(), in.u8()}};
                if (const Bytes name = after(message, layout_of(step_).fixed_size); !name.empty())
                    handshake.desktop_name.emplace(conversation.memory(), name);
                end(conversation, handshake);
                break;
            case Step::nothing: break;
        }
        return Step::nothing;
    }

    Step start_security(Conversation& conversation, Handshake& handshake) const {
        if (handshake.security == Security::vnc) return Step::challenge;
        // Since version 3.8 even this has a result (section 7.2.1).
        if (handshake.security == Security::none)
            return handshake.versions.to_server.view() >= "003.008" ? Step::security_result
                                                                    : Step::client_init;
        if (step_ == Step::chosen_security) {
            handshake.raise(Event{"unimplemented_security_type"});
            return Step::nothing;
        }
        if (handshake.security == Security::refused) return Step::failure_reason;
        return end(conversation, &handshake, "unimplemented_security_type");
    }

    Step step_ = Step::server_version;
};

}  // namespace

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection& /*connection*/) -> Owned<Parser> {
        return make_owned<HandshakeParser>(memory);
    };
}

}  // namespace hornbill::rfb
