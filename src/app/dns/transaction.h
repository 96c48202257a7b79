#pragma once

#include <array>
#include <string_view>

#include "app/common/message.h"
#include "app/dns/message.h"

namespace hornbill::dns {

inline constexpr auto frame_names = std::to_array<std::string_view>({"pdu"});

// One message: requests and responses are not paired.
struct MessageTransaction final : LoneMessage {
    MessageTransaction(Memory& memory, Message&& read, Direction direction)
        : LoneMessage{memory, direction}, message{std::move(read)}, host_names{&memory} {}

    Message message;
    // In DNS this goes by the direction, and in mDNS by the header.
    bool is_response = false;
    // A response's owners and the host names in its data, if a rule reads them.
    PoolVector<Field> host_names;
};

inline const MessageTransaction& as_message(const Transaction& transaction) {
    return static_cast<const MessageTransaction&>(transaction);
}

}  // namespace hornbill::dns
