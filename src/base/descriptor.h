// What the system's calls take and give.
#pragma once

#include <sys/socket.h>

#include <chrono>
#include <string>
#include <utility>

namespace hornbill {

// What `errno` says.
std::string last_error();

// Owns a file descriptor, which is negative after a failed call.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_{number} {}
    Descriptor(Descriptor&& other) noexcept : number_{std::exchange(other.number_, -1)} {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    // Leaves `errno` as it is.
    ~Descriptor();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

template <typename Value>
bool set_option(int socket, int level, int name, const Value& value) {
    return setsockopt(socket, level, name, &value, sizeof value) == 0;
}

template <typename SocketAddress>
sockaddr* as_socket_address(SocketAddress& address) {
    return reinterpret_cast<sockaddr*>(&address);
}

// Whether one of these events of `poll` comes in time.
bool await(int descriptor, short events, std::chrono::milliseconds patience);

// Lets any thread end another's `poll`.
class Bell {
public:
    Bell();

    // Readable from a `ring` until the next `silence`.
    int descriptor() const { return heard_.get(); }
    void ring() const;
    void silence() const;

private:
    Descriptor heard_, rung_;
};

// These leave the reason for a failure in `errno`.
Descriptor connect_to_unix_socket(const std::string& path, int type);
Descriptor bind_unix_socket(const std::string& path, int type);

}  // namespace hornbill
