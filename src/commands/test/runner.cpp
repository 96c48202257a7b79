#include "commands/test/runner.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/failure.h"
#include "base/text.h"
#include "service/confinement.h"

namespace hornbill::rule_test {
namespace {

using Status = Result::Status;

struct Job {
    pid_t process;
    Descriptor output;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
    std::string received{};  // the status, and then lines
};

Result run_confined(const Runner& runner, const std::string& folder) try {
    std::filesystem::current_path(folder);
    // A script's `print` must not get between the results.
    const Descriptor nothing{open("/dev/null", O_RDWR | O_CLOEXEC)};
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (dup2(nothing.get(), stream) < 0) throw Error{"cannot open /dev/null: {}", last_error()};
    if (Confinement::is_possible()) {
        Confinement confinement;
        confinement.allow_the_system();
        confinement.allow(Confinement::Access::read, "/");
        confinement.enforce();
    }
    return runner.test();
} catch (const std::exception& failure) {
    return {Status::broken, {reason_of(failure)}};
}

[[noreturn]] void be_the_child(const Runner& runner, const std::string& folder, int output) {
    std::signal(SIGALRM, SIG_DFL);
    alarm(runner.most_seconds);
    const Result result = run_confined(runner, folder);
    alarm(0);
    std::string text(1, static_cast<char>(result.status));
    for (const std::string& line : result.lines) text += line.ends_with('\n') ? line : line + '\n';
    // A pipe takes it all, since no signal has a handler.
    std::_Exit(write(output, text.data(), text.size()) == std::ssize(text) ? 0 : 1);
}

Job start_job(const Runner& runner, const std::string& folder) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw Error{"cannot start a test: {}", last_error()};
    Descriptor ours{ends[0]};
    const Descriptor theirs{ends[1]};
    std::fflush(stdout);
    const pid_t child = fork();
    if (child < 0) throw Error{"cannot start a test: {}", last_error()};
    if (child == 0) be_the_child(runner, folder, theirs.get());
    return {child, std::move(ours)};
}

// Returns false at the end.
bool receive(Job& job) {
    std::array<char, 16384> bytes{};
    const ssize_t size = read(job.output.get(), bytes.data(), bytes.size());
    if (size > 0) job.received.append(bytes.data(), static_cast<std::size_t>(size));
    return size > 0 || (size < 0 && errno == EINTR);
}

Result finish_job(const Runner& runner, const Job& job) {
    int status = 0;
    while (waitpid(job.process, &status, 0) < 0)
        if (errno != EINTR) throw Error{"cannot wait for a test: {}", last_error()};
    Result result{Status::broken};
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        result.lines = {fmt::format("it took more than {} s; see --timeout", runner.most_seconds)};
    } else if (WIFSIGNALED(status)) {
        result.lines = {fmt::format("it was ended by signal {}", WTERMSIG(status))};
    } else if (status != 0 || job.received.empty()) {
        result.lines = {"it ended without a result"};
    } else {
        result.status = static_cast<Status>(job.received.front());
        for (Halves line = cut(std::string_view{job.received}.substr(1), '\n'); line.found;
             line = cut(line.after, '\n'))
            result.lines.emplace_back(line.before);
    }
    result.seconds =
        std::chrono::duration<double>{std::chrono::steady_clock::now() - job.start}.count();
    return result;
}

}  // namespace

void Runner::run(std::span<const std::string> folders,
                 const std::function<void(Result)>& report) const {
    std::signal(SIGCHLD, SIG_DFL);  // if inherited as ignored, there would be no child to wait for
    std::map<std::size_t, Job> running;
    std::map<std::size_t, Result> finished;
    for (std::size_t started = 0, reported = 0; reported < folders.size();) {
        for (; started < folders.size() && running.size() < jobs; ++started)
            running.emplace(started, start_job(*this, folders[started]));
        std::vector<pollfd> outputs;
        for (const auto& [index, job] : running) outputs.push_back({job.output.get(), POLLIN, 0});
        if (poll(outputs.data(), outputs.size(), -1) < 0 && errno != EINTR)
            throw Error{"cannot wait for the tests: {}", last_error()};
        auto next = running.begin();
        for (const pollfd& output : outputs) {
            const auto job = next++;
            if (output.revents == 0 || receive(job->second)) continue;
            finished.emplace(job->first, finish_job(*this, job->second)).first->second.name =
                folders[job->first];
            running.erase(job);
        }
        for (; finished.contains(reported); ++reported)
            report(std::move(finished.extract(reported).mapped()));
    }
}

}  // namespace hornbill::rule_test
