#pragma once

#include "app/common/message.h"
#include "app/dcerpc/call.h"

namespace hornbill::dcerpc {

// A request with its response, or a bind with its answer.
struct CallTransaction final : Transaction {
    CallTransaction(Memory& memory, const Bindings& bindings, std::uint32_t call_id)
        : Transaction{memory}, call{memory, bindings, call_id} {}

    bool awaits(Direction direction) const { return progress[direction] < message_complete; }

    Call call;
    std::optional<Uuid> activity;  // over UDP, where the call's id is its sequence number
    std::uint8_t minor_version = 0;
};

inline const CallTransaction& as_call(const Transaction& transaction) {
    return static_cast<const CallTransaction&>(transaction);
}

}  // namespace hornbill::dcerpc
