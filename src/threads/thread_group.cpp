#include "threads/thread_group.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <future>
#include <latch>
#include <system_error>
#include <thread>

#include "base/error.h"
#include "base/words.h"

namespace hornbill {
namespace {

#ifdef HAVE_LINUX
void name_this_thread(const std::string& name) { pthread_setname_np(pthread_self(), name.c_str()); }

// Suricata's steps, from the nice value that the process was started with. On Linux, "this
// process" is the calling thread.
void prioritise_this_thread(Priority priority) {
    const int nice = getpriority(PRIO_PROCESS, 0) + (priority == Priority::low ? 2 : -2);
    if (setpriority(PRIO_PROCESS, 0, nice) != 0)
        throw Error{"{} (it takes CAP_SYS_NICE)", std::generic_category().message(errno)};
}
#else
void name_this_thread(const std::string& /*name*/) {}

void prioritise_this_thread(Priority /*priority*/) {
    throw Error{"this system has no nice value for each thread"};
}
#endif

}  // namespace

void ThreadGroup::take_place(const ThreadPlan& plan) {
    // The main thread's name is the one that `ps` and `pidof` know the process by.
    if (&plan != &layout_.main_thread()) name_this_thread(plan.name);
    std::string action = fmt::format("set the priority {}", name_of(plan.priority));
    try {
        if (plan.priority != Priority::medium) prioritise_this_thread(plan.priority);
        action = "pin threads";
        if (!plan.cpus.empty()) machine_.pin_this_thread(plan.cpus);
    } catch (const Error& error) {
        const std::scoped_lock lock{mutex_};
        refusals_[fmt::format("cannot {}: {}", action, error.what())].push_back(plan.name);
    }
}

void ThreadGroup::run(const std::function<void(std::size_t)>& job,
                      const std::function<void()>& on_start) {
    const std::size_t first = layout_.count(Role::management);
    std::latch placed{static_cast<std::ptrdiff_t>(layout_.threads.size() - first)};
    std::vector<std::jthread> threads;
    // Any exception breaks this promise before the threads are joined, and so sends them home.
    std::promise<void> go;
    const auto member = [&](std::size_t position, const std::shared_future<void>& signal) {
        take_place(layout_.threads[position]);
        placed.count_down();
        try {
            signal.get();
        } catch (const std::future_error&) {
            return;
        }
        job(position);
    };
    const std::shared_future<void> signal = go.get_future();
    for (std::size_t position = first; position < layout_.threads.size(); ++position) {
        try {
            threads.emplace_back(member, position, signal);
        } catch (const std::system_error& error) {
            throw Error{
                "cannot start the thread {}: {}; ask for fewer with --threads, or raise the "
                "limit on processes or memory",
                layout_.threads[position].name, error.code().message()};
        }
    }
    // Last, because new threads inherit the mask and the nice value of the one that starts them.
    take_place(layout_.main_thread());
    placed.wait();
    report_start();
    if (on_start) on_start();
    go.set_value();
}

void ThreadGroup::report_start() {
    const std::scoped_lock lock{mutex_};
    for (auto& [reason, names] : refusals_) {
        std::ranges::sort(names);
        messages_.warning("{}; {} will run unpinned", reason, spell_names(names));
    }
    const std::string news =
        fmt::format("engine started, in {} mode with {}: {}", name_of(layout_.mode),
                    counted(layout_.count(Role::worker), "worker"), layout_.reason);
    if (layout_.is_live) {
        messages_.notice("{}", news);
    } else {
        messages_.info("{}", news);
    }
}

}  // namespace hornbill
