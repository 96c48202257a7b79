#pragma once

#include "app/common/message.h"
#include "app/ldap/message.h"

namespace hornbill::ldap {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "too_many_transactions",
    "invalid_data",
    "request_not_found",
    "incomplete_data",
    "too_many_responses",
});
using Event = Named<event_names>;

inline constexpr auto frame_names = std::to_array<std::string_view>({"pdu"});
using FrameType = Named<frame_names>;

// A request with its responses, or a response that has no request. Rules see each message as it
// comes, and both directions are complete with the last.
struct Exchange final : Transaction {
    explicit Exchange(Memory& memory)
        : Transaction{memory}, responses{&memory}, request_types{&memory}, response_types{&memory} {
        // As in Suricata, rules on responses are tried before the first has come too.
        notes.changed = {true, true};
    }

    bool is_open() const { return progress.to_client < message_complete; }
    void complete() {
        for (const Direction direction : both_directions) advance(direction, message_complete);
    }

    std::optional<Message> request;
    PoolVector<Message> responses;
    std::size_t response_bytes = 0;
    // The types of the attributes in them, if a rule reads those.
    PoolVector<Bytes> request_types, response_types;
};

inline const Exchange& as_exchange(const Transaction& transaction) {
    return static_cast<const Exchange&>(transaction);
}

}  // namespace hornbill::ldap
