#pragma once

#include "app/common/byte_list.h"
#include "app/common/message.h"
#include "app/ftp/commands.h"

namespace hornbill::ftp {

inline constexpr auto event_names = std::to_array<std::string_view>({
    "request_command_too_long",
    "response_command_too_long",
    "too_many_transactions",
    "file_before_port",
    "file_without_name",
});

// A command with its replies, or replies that have none, such as the greeting.
struct Exchange final : Transaction {
    explicit Exchange(Memory& memory)
        : Transaction{memory}, name{memory}, argument{memory}, replies{memory} {
        progress.to_server = message_complete;
    }

    static const Exchange& of(const Transaction& transaction) {
        return static_cast<const Exchange&>(transaction);
    }
    void raise(Named<event_names> event) { Transaction::raise(event); }
    bool answered() const { return progress.to_client == message_complete; }

    Verb verb;
    ByteBuffer name;  // the command's, in upper case
    ByteBuffer argument;
    ByteList replies;                        // whole lines
    std::optional<std::uint16_t> data_port;  // once there is a reply
    bool command_truncated = false;
    bool reply_truncated = false;
    bool bounces = false;  // PORT names another host than the client (RFC 2577, 3)
};

}  // namespace hornbill::ftp
