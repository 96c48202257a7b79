// For protocols whose transactions are single messages, or plain requests with their replies.
#pragma once

#include <array>
#include <string_view>

#include "protocol/keyword.h"
#include "protocol/transaction.h"

namespace hornbill {

inline constexpr auto request_stages =
    std::to_array<std::string_view>({"request_started", "request_complete"});
inline constexpr auto response_stages =
    std::to_array<std::string_view>({"response_started", "response_complete"});

inline constexpr Progress message_complete = 1;
inline constexpr Readiness in_any_message{message_complete, message_complete};

// A transaction that is complete when it is opened, and is inspected in its own direction only.
struct LoneMessage : Transaction {
    LoneMessage(Memory& memory, Direction direction) : Transaction{memory} {
        only_direction = direction;
        progress = {message_complete, message_complete};
    }
};

}  // namespace hornbill
