#include "output/sinks/redis_connection.h"

#ifdef HAVE_REDIS
#include <hiredis/hiredis.h>
#include <poll.h>

#include <array>
#include <new>
#include <vector>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

namespace hornbill {

std::string RedisServer::name() const {
    return is_socket() ? "Redis at " + host : fmt::format("Redis at {} port {}", host, port);
}

RedisConnection::RedisConnection(const RedisServer& server)
    : name_{server.name()},
      context_{server.is_socket() ? redisConnectUnixNonBlock(server.host.c_str())
                                  : redisConnectNonBlock(server.host.c_str(), server.port),
               redisFree} {
    if (!context_) throw std::bad_alloc{};
    if (context_->err != 0) fail(context_->errstr);
    // Or a firewall would forget a quiet connection.
    if (!server.is_socket() && redisEnableKeepAlive(context_.get()) != REDIS_OK)
        fail(context_->errstr);
    if (!server.password.empty()) {
        std::vector<Bytes> words{"AUTH", server.password};
        if (!server.username.empty()) words.insert(words.begin() + 1, server.username);
        // Only the code is quoted, since the rest may quote the password.
        if (const Reply reply = call(words); !reply.refusal.empty())
            fail(fmt::format("it refuses redis.username or redis.password ({})",
                             cut(reply.refusal, ' ').before));
    }
    // A server that is still loading its data, or that wants a password, would refuse each record.
    const Reply reply = call(std::array<Bytes, 1>{"PING"});
    for (const Bytes code : {"LOADING", "NOAUTH", "DENIED", "BUSY", "ERR max number"})
        if (reply.refusal.starts_with(code)) fail(reply.refusal);
}

RedisConnection::Reply RedisConnection::call(std::span<const Bytes> words) {
    ask(words);
    const std::optional<Reply> reply = next_reply(std::chrono::seconds{2});
    if (!reply) fail("it does not answer");
    return *reply;
}

void RedisConnection::ask(std::span<const Bytes> words) {
    std::vector<const char*> starts;
    std::vector<std::size_t> sizes;
    for (const Bytes word : words) {
        starts.push_back(word.data());
        sizes.push_back(word.size());
    }
    if (redisAppendCommandArgv(context_.get(), static_cast<int>(words.size()), starts.data(),
                               sizes.data()) != REDIS_OK)
        fail(context_->errstr);
    heard_at_ = Clock::now();
}

std::optional<RedisConnection::Reply> RedisConnection::next_reply(
    std::chrono::milliseconds patience) {
    constexpr std::chrono::seconds longest_silence{30};
    redisContext* context = context_.get();
    while (true) {
        void* parsed = nullptr;
        if (redisGetReplyFromReader(context, &parsed) != REDIS_OK) fail(context->errstr);
        if (parsed != nullptr) {
            const std::unique_ptr<redisReply, void (*)(void*)> reply{
                static_cast<redisReply*>(parsed), freeReplyObject};
            if (reply->type != REDIS_REPLY_ERROR) return Reply{};
            return Reply{{reply->str, reply->len}};
        }
        int is_all_sent = 0;
        if (redisBufferWrite(context, &is_all_sent) != REDIS_OK) fail(context->errstr);
        if (!await(context->fd, is_all_sent != 0 ? POLLIN : POLLIN | POLLOUT, patience)) {
            if (Clock::now() > heard_at_ + longest_silence) fail("it has stopped answering");
            return std::nullopt;
        }
        if (redisBufferRead(context) != REDIS_OK) fail(context->errstr);
        heard_at_ = Clock::now();
    }
}

bool RedisConnection::was_closed() const { return await(context_->fd, POLLIN, {}); }

void RedisConnection::fail(std::string_view reason) const {
    throw Error{"cannot write to {}: {}", name_, reason};
}

}  // namespace hornbill
#endif
