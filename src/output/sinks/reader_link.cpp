#include "output/sinks/reader_link.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "output/sinks/log_sink.h"

namespace hornbill {

void ReaderLink::open(bool is_needed) try {
    connect();
    is_new_ = false;
} catch (const Error&) {
    if (is_needed) throw;
}

void ReaderLink::connect() {
    if (descriptor_) return;
    const auto try_socket = [&](int type) {
        descriptor_ = connect_to_unix_socket(path_, type | SOCK_NONBLOCK);
        is_stream_ = type == SOCK_STREAM;
    };
    if (kind_ == Kind::pipe) {
        descriptor_ = Descriptor{::open(path_.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)};
        is_stream_ = true;
    } else {
        try_socket(kind_ == Kind::stream ? SOCK_STREAM : SOCK_DGRAM);
        if (!descriptor_ && errno == EPROTOTYPE && kind_ == Kind::either_socket)
            try_socket(SOCK_STREAM);
    }
    if (!descriptor_) fail();
    // No datagram can be larger than this buffer.
    if (!is_stream_) set_option(descriptor_.get(), SOL_SOCKET, SO_SNDBUF, 1 << 20);
    is_new_ = true;
    begun_ = 0;
}

std::size_t ReaderLink::send(Bytes records, char end) {
    const Bytes rest = after(records, begun_);
    const ssize_t count = kind_ == Kind::pipe
                              ? ::write(descriptor_.get(), rest.data(), rest.size())
                              : ::send(descriptor_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count >= 0) {
        const std::size_t gone = begun_ + static_cast<std::size_t>(count);
        const std::size_t whole = is_stream_ ? first(records, gone).rfind(end) + 1 : gone;
        begun_ = gone - whole;
        is_new_ = is_new_ && whole == 0;
        return whole;
    }
    if (errno == EAGAIN || errno == EINTR) return 0;
    if (errno == EMSGSIZE)
        throw Setback{Error{"a record is too large for a datagram to {}", path_}, records.size(),
                      1};
    descriptor_ = {};
    // The reader may only have been restarted, which the next `connect` will show.
    if (is_new_) fail();
    return 0;
}

void ReaderLink::pause() const {
    if (descriptor_) await(descriptor_.get(), POLLOUT, std::chrono::milliseconds{20});
}

void ReaderLink::fail() const {
    throw Error{"cannot write to the {} {}: {}", kind_ == Kind::pipe ? "pipe" : "socket", path_,
                errno == ENXIO ? "it has no reader" : last_error()};
}

}  // namespace hornbill
