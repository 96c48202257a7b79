#include "service/process.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef HAVE_SYSTEMD
#include <systemd/sd-daemon.h>
#endif

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "base/error.h"

namespace hornbill {

Process::Process(const ServiceSettings& settings, bool is_daemon,
                 const std::optional<std::string>& pid_file) {
    if (settings.umask) umask(*settings.umask);
    if (is_daemon) detach();
    if (pid_file || is_daemon) write_pid_file(pid_file.value_or(settings.pid_file));
    // Unlike Suricata it otherwise stays where it is, so that relative paths survive a reload.
    const std::string& directory = settings.daemon_directory;
    if (is_daemon && !directory.empty() && chdir(directory.c_str()) != 0)
        throw Error{"daemon-directory: cannot change to {}: {}", directory, last_error()};
}

// Without the right to remove the file, it can at least leave no stale number in it.
Process::~Process() {
    if (!pid_file_ || unlink(pid_path_.c_str()) == 0) return;
    [[maybe_unused]] const int emptied = ftruncate(pid_file_.get(), 0);
}

void Process::detach() {
    std::array<int, 2> ends{};
    std::fflush(nullptr);
    const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
    if (child < 0) throw Error{"cannot become a daemon: {}", last_error()};
    const Descriptor from_child{ends[0]};
    parent_ = Descriptor{ends[1]};
    if (child == 0) {
        setsid();
        return;
    }
    parent_ = {};
    char sign = 0;
    std::_Exit(read(from_child.get(), &sign, 1) == 1 ? 0 : 1);
}

void Process::write_pid_file(const std::string& path) {
    Descriptor file{open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644)};
    if (file && flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw Error{"a running process holds the PID file {}; stop it, or name another --pidfile",
                    path};
    if (!file || ftruncate(file.get(), 0) != 0 || dprintf(file.get(), "%d\n", getpid()) < 0)
        throw Error{"cannot write the PID file {}: {}", path, last_error()};
    pid_file_ = std::move(file);
    pid_path_ = std::filesystem::absolute(path);
}

void Process::announce_readiness() {
#ifdef HAVE_SYSTEMD
    sd_notify(0, "READY=1");
#endif
    if (!parent_) return;
    std::fflush(nullptr);
    const Descriptor nothing{open("/dev/null", O_RDWR)};
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        dup2(nothing.get(), stream);
    [[maybe_unused]] const ssize_t written = write(parent_.get(), "!", 1);
    parent_ = {};
}

}  // namespace hornbill
