#include "app/telnet/protocol.h"

#include "app/common/message.h"
#include "base/cursor.h"

namespace hornbill::telnet {
namespace {

using enum Direction;

// Each message is a `pdu`, and one of the other two.
constexpr auto frame_names = std::to_array<std::string_view>({"pdu", "ctl", "data"});
using FrameName = Named<frame_names>;

constexpr std::uint8_t begin_subnegotiation = 250, will = 251, dont = 254,
                       interpret_as_command = 255;
constexpr Bytes end_of_subnegotiation = "\xff\xf0";

// Anything may come first, so only the port can tell.
Recognition recognise(const Sample& sample) {
    if (!sample.likely) return Recognition::no;
    return sample.bytes.size() < 2 ? Recognition::undecided : Recognition::yes;
}

// Messages of any length pass through without being buffered.
class TelnetParser final : public Parser {
public:
    Parsed parse(Conversation& conversation, Direction direction, Bytes bytes) override {
        Bytes rest = bytes;
        while (!rest.empty() && step(conversation.frames, direction, rest)) {
        }
        return {bytes.size() - rest.size(), rest.size() + 1};
    }

    bool skip_gap(Conversation& /*conversation*/, Direction /*direction*/,
                  std::uint64_t /*size*/) override {
        return true;
    }

private:
    enum class Place : std::uint8_t { between_messages, in_data, in_subnegotiation };
    // The server's two prompts end in `: `, and all other data at the end of a line.
    enum class Login : std::uint8_t { name_prompt, name, password_prompt, over };

    // These take what they can off the front of `rest`, and return whether to go on.
    bool step(Frames& frames, Direction direction, Bytes& rest) {
        Place& place = places_[direction];
        if (place == Place::between_messages) return start_message(frames, place, rest);
        const bool is_data = place == Place::in_data;
        const Bytes delimiter = is_data ? end_of_data(direction) : end_of_subnegotiation;
        const std::size_t end = rest.find(delimiter);
        if (end == Bytes::npos) {
            rest = last(rest, rest.ends_with(delimiter.front()) ? 1 : 0);
            return false;
        }
        // As in Suricata, the command that ends a subnegotiation is a message of its own.
        rest = after(rest, is_data ? end + delimiter.size() : end);
        end_message(frames, is_data ? FrameName{"data"} : FrameName{"ctl"}, rest);
        place = Place::between_messages;
        if (is_data) follow_login(direction);
        return true;
    }

    static bool start_message(Frames& frames, Place& place, Bytes& rest) {
        Cursor in{rest};
        const bool is_data = in.u8() != interpret_as_command;
        frames.begin(FrameName{"pdu"}, rest, std::nullopt);
        frames.begin(is_data ? FrameName{"data"} : FrameName{"ctl"}, rest, std::nullopt);
        if (is_data) {
            place = Place::in_data;
            return true;
        }
        const std::uint8_t command = in.u8();
        if (command == begin_subnegotiation || (command >= will && command <= dont))
            in.skip(1);  // the option
        if (in.overrun()) return false;
        rest = in.rest();
        if (command == begin_subnegotiation) {
            place = Place::in_subnegotiation;
        } else {
            end_message(frames, "ctl", rest);
        }
        return true;
    }

    static void end_message(Frames& frames, FrameName kind, Bytes rest) {
        frames.end(FrameName{"pdu"}, rest);
        frames.end(kind, rest);
    }

    Bytes end_of_data(Direction direction) const {
        const bool prompts = login_ == Login::name_prompt || login_ == Login::password_prompt;
        return direction == to_client && prompts ? ": " : "\n";
    }

    void follow_login(Direction direction) {
        if (direction == to_server) {
            if (login_ == Login::name) login_ = Login::password_prompt;
        } else if (login_ != Login::name) {
            login_ = login_ == Login::name_prompt ? Login::name : Login::over;
        }
    }

    PerDirection<Place> places_;
    Login login_ = Login::name_prompt;
};

ParserFactory configure(const Setting& /*section*/, const Demand& /*demand*/) {
    return [](Memory& memory, const Connection&) -> Owned<Parser> {
        return make_owned<TelnetParser>(memory);
    };
}

}  // namespace

constinit const Protocol protocol{
    .name = "telnet",
    .over_tcp = true,
    .ports = "23",
    .recognise = recognise,
    .stages = {request_stages, response_stages},
    .frames = frame_names,
    .configure = configure,
};

}  // namespace hornbill::telnet
