#include <poll.h>

#include <future>
#include <list>

#include "commands/hunt/child.h"
#include "commands/hunt/runners.h"

namespace hornbill::hunt {
namespace {

// A new thread gets a heap of its own. Filling the holes of the parent's would copy their pages.
void take_on_own_heap(const Hunt& hunt, const Step& step) {
    std::async(std::launch::async, [&] { take_step(hunt, step); }).get();
}

struct Running {
    Running(const Hunt& hunt, const Step& of)
        : step{of}, child{[&] { take_on_own_heap(hunt, of); }, hunt.messages} {}

    Step step;
    Child child;
};

void await_any(const std::list<Running>& running) {
    std::vector<pollfd> requests;
    for (const Running& each : running)
        requests.push_back({.fd = each.child.descriptor(), .events = POLLIN, .revents = 0});
    ::poll(requests.data(), requests.size(), 250);
}

// After a failure no more are started, but those that are running may finish.
void run_stage(const Hunt& hunt, const Stage& stage, Progress& progress) {
    Stage left = stage;
    std::list<Running> running;
    std::string failure;
    for (auto next = stage.begin(); !running.empty() || (next != stage.end() && failure.empty());) {
        while (next != stage.end() && failure.empty() && running.size() < hunt.processes())
            running.emplace_back(hunt, *next++);
        progress.show(left);
        await_any(running);
        running.remove_if([&](Running& each) {
            if (!each.child.has_ended({})) return false;
            if (each.child.has_succeeded()) {
                std::erase_if(left,
                              [&](const Step& step) { return step.index == each.step.index; });
            } else if (const int signal = each.child.signal()) {
                failure = fmt::format("{} was ended by signal {}", each.step.name(), signal);
            } else {
                failure = fmt::format("{} has failed", each.step.name());
            }
            return true;
        });
    }
    if (!failure.empty())
        throw Error{"the hunt is not finished, since {}; the same command goes on with it",
                    failure};
}

}  // namespace

void run_here(const Hunt& hunt, Progress& progress) {
    for (const Stage& stage : stages_left(hunt)) run_stage(hunt, stage, progress);
}

}  // namespace hornbill::hunt
