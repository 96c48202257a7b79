#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/bytes.h"

struct redisContext;

namespace hornbill {

struct RedisServer {
    bool is_socket() const { return host.find('/') != std::string::npos; }
    // For messages.
    std::string name() const;

    std::string host;
    std::uint16_t port;
    std::string username, password;
};

// Commands and their replies, through hiredis. After an Error it is of no more use.
class RedisConnection {
public:
    struct Reply {
        std::string refusal;  // empty if the command was carried out
    };

    // Logs in, and throws an Error unless the server is ready for commands.
    explicit RedisConnection(const RedisServer& server);

    // It goes out while replies are awaited.
    void ask(std::span<const Bytes> words);
    // Nothing, if none comes in time.
    std::optional<Reply> next_reply(std::chrono::milliseconds patience);
    // For when no reply is due.
    bool was_closed() const;

private:
    using Clock = std::chrono::steady_clock;

    Reply call(std::span<const Bytes> words);
    [[noreturn]] void fail(std::string_view reason) const;

    std::string name_;
    std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
    Clock::time_point heard_at_;  // or asked at
};

}  // namespace hornbill
