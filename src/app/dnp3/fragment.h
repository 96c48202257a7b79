#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "app/common/message.h"
#include "app/dnp3/link.h"
#include "app/dnp3/objects.h"
#include "protocol/comparison.h"

namespace hornbill::dnp3 {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "FLOODED",
    "LEN_TOO_SMALL",
    "BAD_LINK_CRC",
    "BAD_TRANSPORT_CRC",
    "MALFORMED",
    "UNKNOWN_OBJECT",
    "TOO_MANY_POINTS",
    "TOO_MANY_OBJECTS",
    "TOO_LONG_REASSEMBLY",
});
using Event = Named<event_names>;

inline constexpr auto indicator_names = std::to_array<NamedValue>({
    {"device_restart", 0x8000},
    {"device_trouble", 0x4000},
    {"local_control", 0x2000},
    {"need_time", 0x1000},
    {"class_3_events", 0x0800},
    {"class_2_events", 0x0400},
    {"class_1_events", 0x0200},
    {"all_stations", 0x0100},
    {"reserved_1", 0x0080},
    {"reserved_2", 0x0040},
    {"config_corrupt", 0x0020},
    {"already_executing", 0x0010},
    {"event_buffer_overflow", 0x0008},
    {"parameter_error", 0x0004},
    {"object_unknown", 0x0002},
    {"no_func_code_support", 0x0001},
});

namespace function_code {
inline constexpr std::uint8_t confirm = 0, response = 129, unsolicited_response = 130,
                              authenticate_response = 131;
}  // namespace function_code

// The byte before each piece of a fragment (IEEE 1815, clause 8.2.1).
struct TransportHeader {
    bool is_last() const { return (bits & 0x80U) != 0; }
    bool is_first() const { return (bits & 0x40U) != 0; }
    bool follows(TransportHeader earlier) const { return (earlier.bits + 1U) % 64 == bits % 64U; }

    std::uint8_t bits;
};

// A request or response of the application layer, which may span many frames.
struct Fragment final : Transaction {
    Fragment(Memory& memory, Direction direction, const LinkHeader& first_frame)
        : Transaction{memory}, link{first_frame}, data{memory}, objects{&memory} {
        only_direction = direction;
        progress[opposite(direction)] = message_complete;
    }

    bool is_open() const { return progress[*only_direction] < message_complete; }
    void close() { advance(*only_direction, message_complete); }

    std::uint8_t control() const { return Cursor{data.view()}.u8(); }
    std::optional<std::uint8_t> function() const {
        return data.size() >= 2 ? std::optional{octet(data.view()[1])} : std::nullopt;
    }
    // Usually it is the master that connects, but an outstation may too.
    bool is_response() const {
        const std::uint8_t code = function().value_or(0);
        return (code >= function_code::response && code <= function_code::authenticate_response) ||
               (only_direction == Direction::to_client && !link.is_from_master());
    }
    bool is_confirmation() const { return function() == function_code::confirm && !is_response(); }
    std::uint16_t indicators() const {
        return is_response() ? Cursor{after(data.view(), 2)}.be16() : std::uint16_t{0};
    }
    std::size_t header_size() const { return is_response() ? 4 : 2; }

    LinkHeader link;              // of its first frame
    TransportHeader transport{};  // of its latest
    ByteBuffer data;              // empty if it only reports a faulty frame
    PoolVector<Object> objects;
    bool has_ended = false;    // it was not given up
    bool is_all_read = false;  // every object was understood
};

inline const Fragment& as_fragment(const Transaction& transaction) {
    return static_cast<const Fragment&>(transaction);
}

}  // namespace hornbill::dnp3
