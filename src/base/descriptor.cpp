#include "base/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace hornbill {
namespace {

Descriptor attach_unix_socket(const std::string& path, int type, decltype(&connect) attach) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (path.copy(address.sun_path, sizeof address.sun_path - 1) < path.size()) {
        errno = ENAMETOOLONG;
        return {};
    }
    Descriptor result{socket(AF_UNIX, type | SOCK_CLOEXEC, 0)};
    if (!result || attach(result.get(), as_socket_address(address), sizeof address) != 0) return {};
    return result;
}

// Anyone else may list the root.
bool seems_confined() {
    const Descriptor root{open("/", O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    return !root && errno == EACCES;
}

}  // namespace

std::string last_error() {
    const int reason = errno;
    std::string text = std::generic_category().message(reason);
    if (reason == EACCES && seems_confined())
        text += " (the process is confined; security.landlock.directories gives it more paths)";
    errno = reason;
    return text;
}

Descriptor::~Descriptor() {
    const int reason = errno;
    if (number_ >= 0) close(number_);
    errno = reason;
}

bool await(int descriptor, short events, std::chrono::milliseconds patience) {
    pollfd watched{descriptor, events, 0};
    return poll(&watched, 1, static_cast<int>(patience.count())) > 0;
}

Bell::Bell() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
        throw Error{"cannot make a pipe: {}", last_error()};
    heard_ = Descriptor{ends[0]};
    rung_ = Descriptor{ends[1]};
}

// A pipe that is full has been rung already.
void Bell::ring() const { [[maybe_unused]] const ssize_t written = write(rung_.get(), "!", 1); }

void Bell::silence() const {
    for (std::array<char, 64> rings{}; read(heard_.get(), rings.data(), rings.size()) > 0;) {
    }
}

Descriptor connect_to_unix_socket(const std::string& path, int type) {
    return attach_unix_socket(path, type, connect);
}

Descriptor bind_unix_socket(const std::string& path, int type) {
    return attach_unix_socket(path, type, bind);
}

}  // namespace hornbill
