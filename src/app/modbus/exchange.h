#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "app/common/message.h"
#include "app/modbus/message.h"

namespace hornbill::modbus {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "unsolicited_response",
    "invalid_function_code",
    "invalid_length",
    "invalid_value",
    "invalid_exception_code",
    "value_mismatch",
    "flooded",
    "invalid_protocol_id",
});
using Event = Named<event_names>;

// A request and its response. One of them may be missing.
struct Exchange final : Transaction {
    explicit Exchange(Memory& memory)
        : Transaction{memory}, wire{ByteBuffer{memory}, ByteBuffer{memory}} {}

    Message& keep(Direction direction, Bytes bytes) {
        wire[direction].assign(bytes);
        return messages[direction].emplace(wire[direction].view(), direction);
    }
    bool is_waiting() const { return progress.to_client < message_complete; }

    PerDirection<ByteBuffer> wire;
    PerDirection<std::optional<Message>> messages;
};

inline const Exchange& as_exchange(const Transaction& transaction) {
    return static_cast<const Exchange&>(transaction);
}

}  // namespace hornbill::modbus
