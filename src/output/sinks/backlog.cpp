#include "output/sinks/backlog.h"

#include "base/error.h"

namespace hornbill {
namespace {

using namespace std::chrono_literals;

constexpr auto longest_turn = 50ms;  // so that a slow reader does not hold up the other logs
constexpr auto grace_at_the_end = 2s;
constexpr auto between_warnings = 10min;

}  // namespace

Backlog::Backlog(const std::vector<Outlet>& outlets, std::size_t capacity, Messages& log)
    : capacity_{capacity}, log_{log} {
    for (const Outlet& outlet : outlets) queues_.push_back({outlet});
}

void Backlog::add(std::size_t outlet, Bytes records) {
    {
        const std::scoped_lock lock{mutex_};
        Queue& queue = queues_[outlet];
        if (queue.waiting.empty() || queue.waiting.size() + records.size() <= capacity_) {
            queue.waiting.append(records);
        } else {
            queue.has_overflowed = true;
            lost_ += queue.outlet.sink->give_up(records);
        }
    }
    changed_.notify_one();
}

void Backlog::reopen() {
    const std::scoped_lock lock{mutex_};
    must_reopen_ = true;
    changed_.notify_one();
}

void Backlog::end() {
    const std::scoped_lock lock{mutex_};
    ended_at_ = Clock::now();
    changed_.notify_one();
}

bool Backlog::work_off() {
    const auto has_work = [](const Queue& queue) {
        return !queue.waiting.empty() || !queue.unsent.empty();
    };
    std::unique_lock lock{mutex_};
    changed_.wait(
        lock, [&] { return must_reopen_ || ended_at_ || std::ranges::any_of(queues_, has_work); });
    const bool reopens = std::exchange(must_reopen_, false);
    const bool is_late = ended_at_ && Clock::now() > *ended_at_ + grace_at_the_end;
    bool goes_on = !ended_at_;
    for (Queue& queue : queues_) {
        if (queue.unsent.empty()) {
            // The memory of a burst goes back to the system.
            if (queue.taken.size() > capacity_ / 16) queue.taken.release();
            queue.taken.clear();
            std::swap(queue.taken, queue.waiting);
            queue.unsent = queue.taken.view();
        }
        const bool has_overflowed = std::exchange(queue.has_overflowed, false);
        lock.unlock();
        if (has_overflowed) warn(queue, queue.outlet.name + " is not taking records fast enough");
        try {
            if (reopens) queue.outlet.sink->reopen();
        } catch (const Error& error) {
            log_.warning("{}; the file that was open stays in use", error.what());
        }
        send(queue);
        lock.lock();
        if (is_late && !queue.unsent.empty()) {
            lost_ += queue.outlet.sink->give_up(std::exchange(queue.unsent, {})) +
                     queue.outlet.sink->give_up(queue.waiting.view());
            queue.waiting.clear();
        }
        goes_on = goes_on || has_work(queue);
    }
    return goes_on;
}

void Backlog::send(Queue& queue) try {
    for (const auto end = Clock::now() + longest_turn; !queue.unsent.empty() && Clock::now() < end;)
        queue.unsent.remove_prefix(queue.outlet.sink->offer(queue.unsent));
} catch (const Error& error) {
    lost_ += queue.outlet.sink->give_up(std::exchange(queue.unsent, {}));
    warn(queue, error.what());
}

void Backlog::warn(Queue& queue, std::string_view problem) {
    if (queue.warned_at && Clock::now() < *queue.warned_at + between_warnings) return;
    queue.warned_at = Clock::now();
    log_.warning("{}; records are being lost, and inspection goes on", problem);
}

}  // namespace hornbill
