#pragma once

#include "app/common/byte_list.h"
#include "app/common/message.h"

namespace hornbill::pop3 {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "too_many_transactions",
    "request_too_long",
    "incorrect_argument_count",
    "unknown_command",
    "response_too_long",
});

// What follows a command's `+OK` line.
enum class Sequel : std::uint8_t { nothing, lines, mail, tls, unknown };

// A command with its response, or a response that has none, such as the greeting.
struct Exchange final : Transaction {
    explicit Exchange(Memory& memory)
        : Transaction{memory}, words{memory}, header{memory}, data{memory} {
        progress.to_server = message_complete;
    }

    void raise(Named<event_names> event) { Transaction::raise(event); }

    ByteList words;  // the command, and then its arguments
    Sequel sequel = Sequel::nothing;
    std::optional<bool> success;  // once there is a response
    ByteBuffer header;            // the rest of the response's first line
    ByteList data;                // its other lines, unless they are a whole mail
};

}  // namespace hornbill::pop3
