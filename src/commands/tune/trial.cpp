#include "commands/tune/trial.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "commands/tune/replay.h"
#include "engine/engine.h"
#include "threads/control_groups.h"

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
        if (packets_ >= portion_.packets || is_late) return false;
        has_read_all_ = !whole_->fill(block);
        packets_ += block.packets.size();
        return !has_read_all_;
    }

    void set_pace(const Pace& pace) override { whole_->set_pace(pace); }
    void load(Block& block) override { whole_->load(block); }
    void confirm(Block& block) override {
        whole_->confirm(block);
        packets_ += block.packets.size();
    }
    bool read_ahead() override { return whole_->read_ahead(); }

    bool has_read_all() const { return has_read_all_; }

private:
    std::unique_ptr<Source> whole_;
    Portion portion_;
    TrialClock::time_point opened_ = TrialClock::now();
    std::atomic<std::uint64_t> packets_{0};
    bool has_read_all_ = false;
};

// A rehearsal has no threads for logs to watch, so a sensor's verdict thread is its writer. Nor
// does it take priorities, which need rights and change nothing on a quiet machine.
Layout for_a_rehearsal(Layout layout, bool pins) {
    if (std::exchange(layout.is_live, false))
        std::erase_if(layout.threads, [](const auto& each) { return each.role == Role::output; });
    for (ThreadPlan& thread : layout.threads) {
        if (thread.role == Role::verdict) thread.role = Role::output;
        thread.priority = Priority::medium;
        if (!pins) thread.cpus.clear();
    }
    return layout;
}

Load load_of(const Layout& layout, const Engine& engine, std::chrono::duration<double> elapsed) {
    Load load;
    for (std::size_t thread = 0; thread < layout.threads.size(); ++thread) {
        const double share = engine.usage(thread).busy / elapsed;
        switch (layout.threads[thread].role) {
            case Role::receive: load.reader = std::max(load.reader, share); break;
            case Role::decode: load.decode = share; break;
            case Role::output: load.writer = std::max(load.writer, share); break;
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

Timing Trials::explore(std::size_t workers, const Portion& portion) const {
    const Layout layout = plan_layout(machine_.topology(), Threading{Setting{}, workers});
    return run_apart({.layout = layout, .portion = portion, .lifts_caps = true});
}

void Trials::read(const Portion& portion, Messages& messages,
                  const std::function<void(const CapturedPacket&)>& take) const {
    PortionSource source{capture_, portion, messages};
    for (Block block; source.fill(block);) std::ranges::for_each(block.packets, take);
}

std::pair<std::uint64_t, double> Trials::warm_up(std::uint64_t packets, bool for_sensor) {
    const std::uint64_t room = std::min(usable_memory() / 8, std::uint64_t{4} << 30U);
    Messages unheard;
    PortionSource source{capture_, {packets}, unheard};
    portion_.packets = 0;
    double wire_bytes = 0;
    std::uint64_t held = 0;
    for (Block spare; held < room;) {
        Block& block = for_sensor ? recording_.emplace_back() : spare;
        if (!source.fill(block)) break;
        portion_.packets += block.packets.size();
        for (const CapturedPacket& packet : block.packets) wire_bytes += packet.wire_size;
        if (for_sensor)
            held += block.storage.capacity() + (2 * block.packets.size() * sizeof(CapturedPacket));
    }
    return {portion_.packets, wire_bytes / static_cast<double>(portion_.packets)};
}

Timing Trials::run(const Contender& contender, bool can_pin) const {
    return run_apart(
        {.layout = for_a_rehearsal(contender.layout, can_pin && !contender.projected_cores),
         .portion = portion_,
         .replays = contender.layout.is_live,
         .projected_cores = contender.projected_cores});
}

Timing Trials::run_apart(const Plan& plan) const {
    const auto outcome = shared_outcome();
    std::signal(SIGCHLD, SIG_DFL);  // if inherited as ignored, there would be no child to wait for
    const pid_t child = fork();
    if (child < 0) fail_trial("start");
    if (child == 0) {
        try {
            outcome->timing = run_here(plan);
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

Timing Trials::run_here(const Plan& plan) const {
    const Layout& layout = plan.layout;
    Messages unheard;  // what is wrong with the capture has been reported
    Messages placing;
    std::string refusal;
    placing.listen(Severity::warning, [&](Severity, std::string_view text) { refusal = text; });
    ThreadGroup thread_group{machine_, layout, placing};
    std::optional<PortionSource> file;
    std::deque<ReplaySource> sockets;
    std::vector<Source*> sources;
    if (plan.replays) {
        sockets = deal_to_sockets(recording_, settings_, layout.count(layout.reader().role));
        for (ReplaySource& each : sockets) sources.push_back(&each);
    } else {
        sources.push_back(&file.emplace(capture_, plan.portion, unheard));
    }
    Engine engine{settings_,
                  {.rules = rules_,
                   .sources = sources,
                   .threads = &thread_group,
                   .is_rehearsal = true,
                   .is_traced = plan.projected_cores.has_value()},
                  unheard};
    const auto caps = engine.budget().caps();
    if (plan.lifts_caps)
        for (Cap* cap : caps) cap->set_limit(std::max(cap->limit(), usable_memory() / 4));

    const TrialClock::time_point start = TrialClock::now();
    const Stats stats = engine.run();
    Duration elapsed = TrialClock::now() - start;
    if (!refusal.empty()) throw Error{"{}", refusal};
    if (plan.projected_cores) elapsed = engine.project(*plan.projected_cores).time;
    Timing timing{.packets = stats["decoder.pkts"],
                  .seconds = elapsed.count(),
                  .load = load_of(layout, engine, elapsed),
                  .has_read_all = file && file->has_read_all()};
    static_assert(std::tuple_size_v<decltype(caps)> == std::tuple_size_v<decltype(timing.peaks)>);
    std::ranges::transform(caps, timing.peaks.begin(), &Cap::peak);
    return timing;
}

}  // namespace hornbill
