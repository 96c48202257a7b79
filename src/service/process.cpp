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
#include "base/text.h"

namespace hornbill {
namespace {

void set_umask(const Setting& setting) {
    if (!setting.has_value()) return;
    const auto bits = parse_integer<mode_t>(setting.text(), 8);
    if (!bits || *bits > 0777) setting.refuse("expected a mask in octal, such as 027");
    umask(*bits);
}

}  // namespace

Service::Service(const Options& options, const Setting& config) {
    set_umask(config["umask"]);
    if (options.daemon) detach();
    if (options.pid_file || options.daemon)
        write_pid_file(options.pid_file.value_or(config["pid-file"].text("/var/run/suricata.pid")));
    // Unlike Suricata it otherwise stays where it is, so that relative paths survive a reload.
    if (const Setting directory = config["daemon-directory"];
        options.daemon && directory.has_value() && chdir(directory.text().c_str()) != 0)
        directory.refuse(last_error());
}

// Without the right to remove the file, it can at least leave no stale number in it.
Service::~Service() {
    if (!pid_file_ || unlink(pid_path_.c_str()) == 0) return;
    [[maybe_unused]] const int emptied = ftruncate(pid_file_.get(), 0);
}

void Service::detach() {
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

void Service::write_pid_file(const std::string& path) {
    Descriptor file{open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0644)};
    if (file && flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw Error{"a running process holds the PID file {}; stop it, or name another --pidfile",
                    path};
    if (!file || ftruncate(file.get(), 0) != 0 || dprintf(file.get(), "%d\n", getpid()) < 0)
        throw Error{"cannot write the PID file {}: {}", path, last_error()};
    pid_file_ = std::move(file);
    pid_path_ = std::filesystem::absolute(path);
}

void Service::announce_readiness() {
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
