#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "app/common/message.h"
#include "app/enip/message.h"

namespace hornbill::enip {

inline constexpr auto event_names =
    std::to_array<std::string_view>({"too_many_transactions", "invalid_pdu"});
using Event = Named<event_names>;

// A request and its response. One of them may be missing.
struct Exchange final : Transaction {
    using Transaction::Transaction;

    PerDirection<std::optional<Message>> messages;
};

inline const Exchange& as_exchange(const Transaction& transaction) {
    return static_cast<const Exchange&>(transaction);
}

}  // namespace hornbill::enip
