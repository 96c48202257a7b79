#include "commands/tune/trial.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "engine/engine.h"

namespace hornbill {
namespace {

using TrialClock = std::chrono::steady_clock;

class PortionSource final : public Source {
public:
    PortionSource(const FileSourceOptions& capture, const Portion& portion, Messages& messages)
        : whole_{open_file_source(capture, messages)}, portion_{portion} {}

    bool fill(Block& block) override {
        block.packets.clear();
        const bool is_late = packets_ > 0 && TrialClock::now() - opened_ >= portion_.time;
        if (packets_ >= portion_.packets || is_late || !whole_->fill(block)) return false;
        packets_ += block.packets.size();
        return true;
    }

    std::uint64_t packets() const { return packets_; }

private:
    std::unique_ptr<Source> whole_;
    Portion portion_;
    TrialClock::time_point opened_ = TrialClock::now();
    std::uint64_t packets_ = 0;
};

Load load_of(const Layout& layout, const Engine& engine, std::chrono::duration<double> elapsed) {
    Load load;
    for (std::size_t thread = 0; thread < layout.threads.size(); ++thread) {
        const double share = engine.usage(thread).busy / elapsed;
        switch (layout.threads[thread].role) {
            case Role::receive: load.reader = share; break;
            case Role::decode: load.decode = share; break;
            case Role::output: load.writer = share; break;
            case Role::worker:
                load.all_workers += share;
                load.busiest_worker = std::max(load.busiest_worker, share);
                break;
            default: break;
        }
    }
    return load;
}

// What a trial's process leaves for its parent, in memory that they share.
struct Outcome {
    Timing timing;
    std::array<char, 1024> failure{};
};

[[noreturn]] void fail_trial(std::string_view action) {
    throw Error{"cannot {} a trial: {}", action, std::generic_category().message(errno)};
}

auto shared_outcome() {
    void* memory =
        mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail_trial("prepare");
    const auto unmap = [](Outcome* outcome) { munmap(outcome, sizeof(Outcome)); };
    return std::unique_ptr<Outcome, decltype(unmap)>{new (memory) Outcome};
}

}  // namespace

std::uint64_t Trials::warm_up(const Portion& portion, Messages& messages) const {
    PortionSource source{capture_, portion, messages};
    for (Block block; source.fill(block);) {
    }
    return source.packets();
}

Timing Trials::run(const Layout& layout, const Portion& portion) const {
    const auto outcome = shared_outcome();
    std::signal(SIGCHLD, SIG_DFL);  // if inherited as ignored, there would be no child to wait for
    const pid_t child = fork();
    if (child < 0) fail_trial("start");
    if (child == 0) {
        try {
            outcome->timing = run_here(layout, portion);
        } catch (const std::exception& failure) {
            std::string_view{failure.what()}.copy(outcome->failure.data(),
                                                  outcome->failure.size() - 1);
        }
        std::_Exit(0);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) fail_trial("wait for");
    if (WIFSIGNALED(status)) throw Error{"a trial was ended by signal {}", WTERMSIG(status)};
    if (status != 0) throw Error{"a trial ended with status {}", WEXITSTATUS(status)};
    if (outcome->failure[0] != '\0') throw Error{"a trial failed: {}", outcome->failure.data()};
    return outcome->timing;
}

Timing Trials::run_here(const Layout& layout, const Portion& portion) const {
    Messages unheard;  // the warm-up reports what is wrong with the capture
    Messages placing;
    std::string refusal;
    placing.listen(Severity::warning, [&](Severity, std::string_view text) { refusal = text; });
    ThreadGroup thread_group{machine_, layout, placing};
    PortionSource source{capture_, portion, unheard};
    Engine engine{
        settings_,
        {.rules = rules_, .sources = {&source}, .threads = &thread_group, .is_rehearsal = true},
        unheard};

    const TrialClock::time_point start = TrialClock::now();
    engine.run();
    const std::chrono::duration<double> elapsed = TrialClock::now() - start;
    if (!refusal.empty()) throw Error{"{}", refusal};
    return {source.packets(), elapsed.count(), load_of(layout, engine, elapsed)};
}

}  // namespace hornbill
