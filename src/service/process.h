#pragma once

#include <optional>
#include <string>

#include "base/descriptor.h"
#include "service/settings.h"

namespace hornbill {

// The process as whoever started it sees it: -D, the PID file, and systemd's notifications.
class Process {
public:
    // With -D, only a child returns from this. The parent exits with 0 once that is ready, or with
    // 1 if it ends before; until then they share the terminal, so that errors are seen. The process
    // must have one thread.
    Process(const ServiceSettings& settings, bool is_daemon,
            const std::optional<std::string>& pid_file);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    void announce_readiness();
    // Empty if there is no PID file.
    const std::string& pid_path() const { return pid_path_; }

private:
    void detach();
    void write_pid_file(const std::string& path);

    Descriptor parent_;    // a pipe to it, while it waits
    Descriptor pid_file_;  // locked for as long as the process lives
    std::string pid_path_;
};

}  // namespace hornbill
