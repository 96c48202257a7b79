#pragma once

#include <array>
#include <string_view>

#include "app/dns/message.h"
#include "inspect/transaction.h"

namespace hornbill::dns {

inline constexpr auto request_stages =
    std::to_array<std::string_view>({"request_started", "request_complete"});
inline constexpr auto response_stages =
    std::to_array<std::string_view>({"response_started", "response_complete"});
inline constexpr Progress complete = 1;

// One message: requests and responses are not paired.
struct MessageTransaction final : Transaction {
    MessageTransaction(Memory& memory, Message&& read, Direction direction)
        : Transaction{memory}, message{std::move(read)}, host_names{&memory} {
        only_direction = direction;
        progress = {complete, complete};
    }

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
