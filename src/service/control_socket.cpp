#include "service/control_socket.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <vector>

#include "base/error.h"

namespace hornbill {
namespace {

struct Client {
    // Returns false once the connection is of no more use.
    bool attend() try {
        std::array<char, 4096> bytes{};
        const ssize_t count = read(socket.get(), bytes.data(), bytes.size());
        if (count <= 0) return false;
        const std::string replies = session.answer({bytes.data(), static_cast<std::size_t>(count)});
        return std::cmp_equal(send(socket.get(), replies.data(), replies.size(), MSG_NOSIGNAL),
                              replies.size()) &&
               !session.is_over();
    } catch (const std::bad_alloc&) {
        return false;
    }

    Descriptor socket;
    ControlSession session;
};

}  // namespace

ControlSocket::ControlSocket(std::string path, const Account& account) : path_{std::move(path)} {
    account.make_directory(std::filesystem::path{path_}.parent_path(), "control socket's");
    if (std::error_code ignored; std::filesystem::is_socket(path_, ignored)) {
        if (connect_to_unix_socket(path_, SOCK_STREAM | SOCK_NONBLOCK))
            throw Error{
                "a running process has the control socket {}; --unix-socket=FILE names another",
                path_};
        unlink(path_.c_str());
    }
    // The process has one thread yet, so nothing else is made under this mask.
    const mode_t usual_mask = umask(S_IXUSR | S_IXGRP | S_IRWXO);
    listener_ = bind_unix_socket(path_, SOCK_STREAM | SOCK_NONBLOCK);
    umask(usual_mask);
    if (listener_) account.give(path_);
    if (!listener_ || listen(listener_.get(), SOMAXCONN) != 0)
        throw Error{"cannot make the control socket {}: {}", path_, last_error()};
}

ControlSocket::~ControlSocket() { unlink(path_.c_str()); }

ControlServer::ControlServer(const ControlSocket& socket, ControlCommands commands,
                             std::function<void()> prepare)
    : commands_{std::move(commands)},
      thread_{[this, listener = socket.descriptor(), first_step = std::move(prepare)] {
          first_step();
          serve(listener);
      }} {}

void ControlServer::serve(int listener) const {
    constexpr std::size_t most_clients = 64;
    std::vector<Client> clients;
    while (true) {
        std::vector<pollfd> watched;
        for (const Client& client : clients) watched.push_back({client.socket.get(), POLLIN, 0});
        watched.push_back({clients.size() < most_clients ? listener : -1, POLLIN, 0});
        watched.push_back({dismissal_.descriptor(), POLLIN, 0});
        if (poll(watched.data(), watched.size(), -1) < 0) continue;
        if (watched.back().revents != 0) return;

        const bool has_caller = watched[clients.size()].revents != 0;
        for (std::size_t index = 0; index < clients.size(); ++index)
            if (watched[index].revents != 0 && !clients[index].attend()) clients[index].socket = {};
        std::erase_if(clients, [](const Client& client) { return !client.socket; });
        if (!has_caller) continue;
        if (Descriptor socket{accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)}) {
            // A client that does not read its replies must not keep the others waiting for long.
            set_option(socket.get(), SOL_SOCKET, SO_SNDTIMEO, timeval{.tv_sec = 2, .tv_usec = 0});
            clients.push_back({std::move(socket), ControlSession{commands_}});
        } else {
            // Out of descriptors, say. The caller is still there, so `poll` would not wait.
            await(dismissal_.descriptor(), POLLIN, std::chrono::milliseconds{100});
        }
    }
}

}  // namespace hornbill
