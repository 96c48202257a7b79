#include "output/sinks/backlog.h"

#include <utility>

namespace hornbill {
namespace {

// For a disk or a reader that is merely slow, or a call that does not return.
LogQueue::Clock::time_point last_deadline() {
    return LogQueue::Clock::now() + std::chrono::seconds{8};
}

}  // namespace

Backlog::Backlog(const std::vector<Outlet>& outlets, std::size_t capacity,
                 const Preparation& prepare, Messages& log)
    : log_{log} {
    for (std::size_t index = 0; index < outlets.size(); ++index)
        logs_.emplace_back(outlets[index], capacity, [&] { prepare(index); });
}

void Backlog::reopen() {
    for (Log& log : logs_) log.queue.reopen();
}

void Backlog::report(Stats& stats) const {
    for (const Log& log : logs_) {
        report_lost_records(stats, log.label, log.queue.lost());
        stats.add("unseen.backlog_bytes", log.queue.waiting_bytes());
    }
}

void Backlog::defer(std::function<void()> warn) {
    const std::scoped_lock lock{mutex_};
    deferred_ = std::move(warn);
}

void Backlog::drain() {
    const auto deadline = last_deadline();
    for (Log& log : logs_) log.queue.hurry();
    for (Log& log : logs_) log.queue.drain(deadline);
}

bool Backlog::keep_watch() {
    const bool has_ended = ended_.wait_for(std::chrono::seconds{1}) == std::future_status::ready;
    if (has_ended) drain();
    for (Log& log : logs_) {
        if (has_ended) log.queue.close(last_deadline());
        const auto [loss, delay, other] = log.queue.take_trouble();
        const auto now = Reminder::Clock::now();
        if (!delay.empty() && log.of_delay.is_due(now))
            log_.warning("{}; records wait in memory, and inspection goes on", delay);
        if (!loss.empty() && log.of_loss.is_due(now))
            log_.warning("{}; records are being lost, and inspection goes on", loss);
        if (!other.empty()) log_.warning("{}", other);
    }
    std::unique_lock lock{mutex_};
    const std::function<void()> warn = std::exchange(deferred_, {});
    lock.unlock();
    if (warn) warn();
    return !has_ended;
}

}  // namespace hornbill
