#pragma once

#include <thread>

#include "base/descriptor.h"
#include "service/account.h"
#include "service/control_protocol.h"

namespace hornbill {

// A listening socket that only the account's user and group can reach.
class ControlSocket {
public:
    // Throws an Error if it cannot be made, or if a running process has it.
    ControlSocket(std::string path, const Account& account);
    ControlSocket(const ControlSocket&) = delete;
    ControlSocket& operator=(const ControlSocket&) = delete;
    ~ControlSocket();

    const std::string& path() const { return path_; }
    int descriptor() const { return listener_.get(); }

private:
    std::string path_;
    Descriptor listener_;
};

// While it lives, a thread answers the socket's clients, one command at a time.
class ControlServer {
public:
    // The thread calls `prepare` first.
    ControlServer(const ControlSocket& socket, ControlCommands commands,
                  std::function<void()> prepare);
    ControlServer(const ControlServer&) = delete;
    ControlServer& operator=(const ControlServer&) = delete;
    ~ControlServer() { dismissal_.ring(); }

private:
    void serve(int listener) const;

    ControlCommands commands_;
    Bell dismissal_;
    std::jthread thread_;
};

}  // namespace hornbill
