#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "app/common/message.h"

namespace hornbill::sip {

inline constexpr auto event_names =
    std::to_array<std::string_view>({"incomplete_data", "invalid_data"});
using Event = Named<event_names>;

// The first line of a request or a response (RFC 3261, sections 7.1 and 7.2).
struct StartLine {
    // Clients send the requests.
    static std::optional<StartLine> read(Bytes head, Direction direction);

    Bytes text{}, version{};
    Bytes method{}, uri{};
    Bytes code{}, reason{};
};

// The head is the start line and the headers, each with its CR LF. An empty line follows it.
inline constexpr Bytes line_end = "\r\n";
inline constexpr Bytes end_of_head = "\r\n\r\n";

// 0 without such a header, and no value if it is not a number.
std::optional<std::uint32_t> content_length(Bytes head);

// Something that a message may have several of.
struct Field {
    enum class Part : std::uint8_t { header, session, medium };

    auto operator<=>(const Field&) const = default;

    Part part;
    char letter;  // a header's compact form, or the type of a line in the session description
};

// It has no compact form.
inline constexpr char user_agent_letter = 'U';

class Message final : public LoneMessage {
public:
    // `wire` must begin with a valid start line, and have a whole head of `head_size` bytes.
    Message(Memory& memory, Direction direction, Bytes wire, std::size_t head_size);

    // Makes `find` work.
    void index_fields();
    std::optional<Bytes> find(Field field, std::size_t index) const;

    StartLine start;
    Bytes description;  // the body, if that is SDP

private:
    struct Entry {
        Field field;
        std::uint32_t position;
        Bytes value;
    };

    ByteBuffer wire_;
    Bytes head_;
    PoolVector<Entry> entries_;  // sorted
};

inline const Message& as_message(const Transaction& transaction) {
    return static_cast<const Message&>(transaction);
}

}  // namespace hornbill::sip
