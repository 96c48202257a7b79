#pragma once

#include "app/common/message.h"
#include "app/mqtt/message.h"

namespace hornbill::mqtt {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "missing_connect",
    "missing_publish",
    "missing_subscribe",
    "missing_unsubscribe",
    "double_connect",
    "unintroduced_message",
    "invalid_qos_level",
    "missing_msg_id",
    "unassigned_msg_type",
    "too_many_transactions",
    "malformed_traffic",
    "too_many_messages",
});
using Event = Named<event_names>;

// A message with its acknowledgements. Rules see all of them in the direction of the first.
struct Exchange final : Transaction {
    Exchange(Memory& memory, Direction direction, std::uint8_t version)
        : Transaction{memory}, messages{&memory}, topics{&memory}, protocol_version{version} {
        only_direction = direction;
        progress[opposite(direction)] = message_complete;
    }

    void complete() { advance(*only_direction, message_complete); }
    // The first message, if it has this type and has been read.
    const Message* opened_by(Type type) const {
        if (messages.empty() || messages[0].header.type != type || messages[0].skipped_size)
            return nullptr;
        return messages.data();
    }

    PoolVector<Message> messages;  // none if the first was malformed
    PoolVector<Bytes> topics;      // those of its filters that rules see
    std::uint8_t protocol_version;
};

inline const Exchange& as_exchange(const Transaction& transaction) {
    return static_cast<const Exchange&>(transaction);
}

}  // namespace hornbill::mqtt
