// `filetype: redis`
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>
#include <optional>

#include "base/address.h"
#include "base/text.h"
#include "output/sinks/log_destination.h"
#include "output/sinks/redis_connection.h"

namespace hornbill {
namespace {

constexpr auto redis_commands = std::to_array<Spelling<std::string_view>>({{"list", "LPUSH"},
                                                                           {"lpush", "LPUSH"},
                                                                           {"rpush", "RPUSH"},
                                                                           {"channel", "PUBLISH"},
                                                                           {"publish", "PUBLISH"},
                                                                           {"stream", "XADD"},
                                                                           {"xadd", "XADD"}});

struct RedisOptions {
    std::string server, username, password, key;
    std::uint16_t port;
    std::string_view command;
    std::uint64_t stream_length;
    bool trims_exactly, pipelines;
    std::uint32_t batch_size;
};

constexpr auto redis_rows = table_of<RedisOptions>({
    {"redis.server", as::text<&RedisOptions::server>, "127.0.0.1",
     "A host, or the path of a socket"},
    {"redis.port", as::count<&RedisOptions::port, 1>, "6379", "The host's port"},
    {"redis.username", as::text<&RedisOptions::username>, "", "If not the default user"},
    {"redis.password", as::text<&RedisOptions::password>, "", "It is never shown or logged"},
    {"redis.mode", as::choice<&RedisOptions::command, redis_commands>, "list",
     "What the key is; list is lpush"},
    {"redis.key", as::text<&RedisOptions::key>, "suricata", "The list, channel or stream"},
    {"redis.stream-maxlen", as::count<&RedisOptions::stream_length>, "100000",
     "The records that a stream keeps; 0 is all"},
    {"redis.stream-trim-exact", as::flag<&RedisOptions::trims_exactly>, "no",
     "Keep no more than that, which is slower"},
    {"redis.pipelining.enabled", as::flag<&RedisOptions::pipelines>, "yes",
     "Send the records that wait without awaiting each reply; none is held back"},
    {"redis.pipelining.batch-size", as::count<&RedisOptions::batch_size>, "100",
     "How many at most"},
    {"redis.async", as::no_effect, "", "A sensor never waits for Redis"},
});

#ifdef HAVE_REDIS
// A record counts as written once Redis has confirmed it. None is sent twice, so those whose
// replies a connection takes with it count as lost.
class RedisSink final : public LogSink {
public:
    RedisSink(RedisServer server, std::vector<std::string> command, std::size_t batch_size,
              bool must_connect)
        : server_{std::move(server)}, command_{std::move(command)}, batch_size_{batch_size} {
        if (must_connect) connection_.emplace(server_);
    }

    std::size_t offer(Bytes lines) override try {
        if (unconfirmed_.empty()) send(lines);
        return take_confirmed();
    } catch (const Setback&) {
        throw;
    } catch (const Error& error) {
        connection_.reset();
        const std::deque<std::size_t> sizes = std::exchange(unconfirmed_, {});
        throw Setback{error, std::reduce(sizes.begin(), sizes.end()), sizes.size()};
    }

private:
    void send(Bytes lines) {
        if (!connection_ || connection_->was_closed()) connection_.emplace(server_);
        std::vector<Bytes> words{command_.begin(), command_.end()};
        words.emplace_back();
        for (Halves line = cut(lines, '\n'); line.found && unconfirmed_.size() < batch_size_;
             line = cut(line.after, '\n')) {
            words.back() = line.before;
            connection_->ask(words);
            unconfirmed_.push_back(line.before.size() + 1);
        }
    }

    std::size_t take_confirmed() {
        const auto reply = connection_->next_reply(std::chrono::milliseconds{20});
        if (!reply) return 0;
        const std::size_t size = unconfirmed_.front();
        unconfirmed_.pop_front();
        if (reply->refusal.empty()) return size;
        throw Setback{Error{"{} refuses records: {}", server_.name(), reply->refusal}, size, 1};
    }

    RedisServer server_;
    std::vector<std::string> command_;  // all but the record
    std::size_t batch_size_;
    std::optional<RedisConnection> connection_;
    std::deque<std::size_t> unconfirmed_;  // the sizes of the first lines on offer
};

std::vector<std::string> redis_command(const RedisOptions& options) {
    std::vector<std::string> words{std::string{options.command}, options.key};
    if (options.command != "XADD") return words;
    if (options.stream_length > 0)
        words.insert(words.end(), {"MAXLEN", options.trims_exactly ? "=" : "~",
                                   std::to_string(options.stream_length)});
    words.insert(words.end(), {"*", "eve"});
    return words;
}

// Many sensors may write to one key.
std::string name_of_this_machine() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

LogDestination to_redis(const Setting& entry, const std::string& /*directory*/,
                        const std::string& /*name*/) {
    const RedisOptions options = redis_rows.read(entry);
    // Messages name the server, and a URL may hold the password.
    if (!options.server.starts_with('/') && (options.server.find('@') != std::string::npos ||
                                             options.server.find("://") != std::string::npos))
        entry["redis.server"].refuse(
            "expected a host or a path, not a URL; port, username and password are keys beside it");
    if (!options.username.empty() && options.password.empty())
        entry["redis.username"].refuse("it needs a password beside it");
    const RedisServer server{options.server, options.port, options.username, options.password};
    const std::size_t batch_size = options.pipelines ? std::max(options.batch_size, 1U) : 1;
    return {.path = server.name(),
            .open =
                [=, command = redis_command(options)](bool must_connect) {
                    return std::make_unique<RedisSink>(server, command, batch_size, must_connect);
                },
            .channel = fmt::format("{} {}", options.command, options.key),
            .label = "redis",
            .host = name_of_this_machine(),
            .looks_up_name = !options.server.starts_with('/') && !parse_address(options.server)};
}
#else
LogDestination to_redis(const Setting& entry, const std::string& /*directory*/,
                        const std::string& /*name*/) {
    entry["filetype"].refuse("this build has no Redis; build it with hiredis");
}
#endif

}  // namespace

constinit const SinkType redis_sink{redis_rows, to_redis};

}  // namespace hornbill
