#include "output/sinks/log_sink.h"

#include <poll.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <optional>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "base/wall_clock.h"
#include "output/sinks/log_mending.h"

namespace hornbill {
namespace {

class FileSink final : public LogSink {
public:
    explicit FileSink(const LogDestination& destination) : destination_{destination} {
        open(destination.append ? OpenFile::Mode::append : OpenFile::Mode::overwrite);
    }

    std::size_t offer(Bytes lines) override {
        if (rotates_at_ && wall_clock() >= *rotates_at_) reopen();
        for (std::size_t written = 0; written < lines.size();) {
            try {
                written += file_->write_some(after(lines, written));
            } catch (const Error&) {
                // A full disk must not leave half a line for the next one to be joined to.
                const std::size_t whole = first(lines, written).rfind('\n') + 1;
                file_->take_back(written - whole);
                if (whole == 0) throw;
                return whole;
            }
        }
        return lines.size();
    }

    void reopen() override { open(OpenFile::Mode::append); }
    void close() override { file_->close(); }
    void report(Stats& stats) const override { stats.add("unseen.torn_lines", torn_lines_); }

private:
    void open(OpenFile::Mode mode) {
        const Time now = wall_clock();
        const std::filesystem::path path = destination_.path_at(now);
        std::error_code left_to_open;
        if (path != destination_.path)
            std::filesystem::create_directories(path.parent_path(), left_to_open);
        OpenFile file{path, mode};
        if (destination_.permissions) file.set_permissions(*destination_.permissions);
        if (mend_torn_line(file)) ++torn_lines_;
        file_.emplace(std::move(file));
        if (destination_.rotation) rotates_at_ = destination_.rotation->due_after(now);
    }

    const LogDestination& destination_;
    std::optional<OpenFile> file_;
    std::optional<Time> rotates_at_;
    std::atomic<std::uint64_t> torn_lines_{0};
};

class SocketSink final : public LogSink {
public:
    SocketSink(const LogDestination& destination, bool must_connect)
        : path_{destination.path},
          is_stream_{destination.kind == LogDestination::Kind::unix_stream} {
        if (must_connect) connect();
    }

    std::size_t offer(Bytes lines) override {
        if (!socket_) connect();
        const Bytes message = is_stream_ ? lines : first(lines, lines.find('\n') + 1);
        const ssize_t sent = send(socket_.get(), message.data(), message.size(), MSG_NOSIGNAL);
        if (sent >= 0) return static_cast<std::size_t>(sent);
        if (errno != EAGAIN && errno != EINTR) {
            socket_ = {};
            fail();
        }
        await(socket_.get(), POLLOUT, std::chrono::milliseconds{20});
        return 0;
    }

private:
    void connect() {
        socket_ =
            connect_to_unix_socket(path_, (is_stream_ ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK);
        if (!socket_) fail();
        // No datagram can be larger than this buffer.
        set_option(socket_.get(), SOL_SOCKET, SO_SNDBUF, 1 << 20);
    }

    [[noreturn]] void fail() const {
        throw Error{"cannot write to the socket {}: {}", path_, last_error()};
    }

    const std::string& path_;
    bool is_stream_;
    Descriptor socket_;
};

class SyslogSink final : public LogSink {
public:
    explicit SyslogSink(const LogDestination& destination)
        : priority_{destination.syslog_priority} {
        openlog(destination.identity.c_str(), LOG_PID | LOG_NDELAY, LOG_USER);
    }
    // The C library keeps the pointer to the identity until then.
    ~SyslogSink() override { closelog(); }

    std::size_t offer(Bytes lines) override {
        const Bytes line = cut(lines, '\n').before;
        syslog(priority_, "%.*s", static_cast<int>(line.size()), line.data());
        return std::min(line.size() + 1, lines.size());
    }

private:
    int priority_;
};

}  // namespace

std::unique_ptr<LogSink> open_sink(const LogDestination& destination, bool must_connect) {
    switch (destination.kind) {
        case LogDestination::Kind::file: return std::make_unique<FileSink>(destination);
        case LogDestination::Kind::syslog: return std::make_unique<SyslogSink>(destination);
        default: return std::make_unique<SocketSink>(destination, must_connect);
    }
}

}  // namespace hornbill
