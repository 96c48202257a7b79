#include "commands/hunt/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"
#include "base/failure.h"

namespace hornbill::hunt {

Child::Child(const std::function<void()>& work, Messages& messages) {
    start([&](int) { work(); }, messages);
}

Child::Child(const std::vector<std::string>& command, Messages& messages) {
    const auto execute = [&](int pipe) {
        std::vector<std::string> copies = command;
        std::vector<char*> words;
        for (std::string& word : copies) words.push_back(word.data());
        words.push_back(nullptr);
        ::dup2(pipe, STDOUT_FILENO);
        ::execvp(words.front(), words.data());
        throw Error{"cannot run {}: {}", command.front(), last_error()};
    };
    start(execute, messages);
}

void Child::start(const std::function<void(int pipe)>& work, Messages& messages) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw Error{"cannot start a process: {}", last_error()};
    heard_ = Descriptor{ends[0]};
    const Descriptor said{ends[1]};
    std::fflush(nullptr);
    const pid_t pid = ::fork();
    if (pid < 0) throw Error{"cannot start a process: {}", last_error()};
    pid_ = pid;
    if (pid > 0) return;
    int status = 0;
    try {
        work(said.get());
    } catch (const std::exception& failure) {
        messages.error("{}", reason_of(failure));
        status = 1;
    }
    std::fflush(nullptr);
    std::_Exit(status);
}

Child::~Child() {
    if (pid_ == 0) return;
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
}

bool Child::has_ended(std::chrono::milliseconds patience) {
    while (pid_ != 0 && await(heard_.get(), POLLIN, patience)) {
        std::array<char, 4096> bytes{};
        if (const ssize_t count = ::read(heard_.get(), bytes.data(), bytes.size()); count > 0) {
            output_.append(bytes.data(), static_cast<std::size_t>(count));
        } else if (::waitpid(std::exchange(pid_, 0), &status_, 0) < 0) {
            throw Error{"cannot wait for a process: {}", last_error()};
        }
    }
    return pid_ == 0;
}

void Child::wait() {
    while (!has_ended(std::chrono::minutes{1})) {
    }
}

int Child::signal() const { return WIFSIGNALED(status_) ? WTERMSIG(status_) : 0; }

}  // namespace hornbill::hunt
