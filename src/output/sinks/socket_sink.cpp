#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"
#include "output/sinks/log_destination.h"

namespace hornbill {
namespace {

[[noreturn]] void refuse_socket(const std::string& path) {
    throw Error{"cannot write to the socket {}: {}", path, last_error()};
}

class SocketSink final : public LogSink {
public:
    SocketSink(std::string path, bool is_stream, bool must_connect)
        : path_{std::move(path)}, is_stream_{is_stream} {
        if (must_connect) connect();
    }

    std::size_t offer(Bytes lines) override {
        if (!socket_) connect();
        const Bytes message = is_stream_ ? lines : first(lines, lines.find('\n') + 1);
        const ssize_t sent = send(socket_.get(), message.data(), message.size(), MSG_NOSIGNAL);
        if (sent >= 0) return static_cast<std::size_t>(sent);
        if (errno != EAGAIN && errno != EINTR) {
            socket_ = {};
            refuse_socket(path_);
        }
        await(socket_.get(), POLLOUT, std::chrono::milliseconds{20});
        return 0;
    }

private:
    void connect() {
        socket_ =
            connect_to_unix_socket(path_, (is_stream_ ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK);
        if (!socket_) refuse_socket(path_);
        // No datagram can be larger than this buffer.
        set_option(socket_.get(), SOL_SOCKET, SO_SNDBUF, 1 << 20);
    }

    std::string path_;
    bool is_stream_;
    Descriptor socket_;
};

template <bool is_stream>
LogDestination to_socket(const Setting& /*entry*/, const std::string& directory,
                         const std::string& name) {
    const std::string path = std::filesystem::path{directory} / name;
    return {path,
            [path](bool must_connect) {
                return std::make_unique<SocketSink>(path, is_stream, must_connect);
            },
            [path](bool must_connect) {
                if (must_connect && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0)
                    refuse_socket(path);
            }};
}

}  // namespace

constinit const SinkType stream_socket_sink{{}, to_socket<true>};
constinit const SinkType datagram_socket_sink{{}, to_socket<false>};

}  // namespace hornbill
