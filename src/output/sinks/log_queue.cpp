#include "output/sinks/log_queue.h"

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <system_error>
#include <utility>

#include "base/failure.h"

namespace hornbill {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t usual_chunk_size = std::size_t{256} << 10U;
constexpr auto before_the_next_try = 500ms;
constexpr auto stall_worth_a_warning = 5s;
constexpr auto grace_at_the_end = 2s;

}  // namespace

// The sink is called without the lock, and all else is done with it.
struct LogQueue::State {
    using Lock = std::unique_lock<std::mutex>;

    void work();
    void send(Lock& lock);
    void try_to(Lock& lock, void (LogSink::*step)(), std::string_view outcome);
    void give_up();
    std::size_t waiting() const { return added - done; }

    const std::shared_ptr<LogSink> sink;
    const std::string name;
    const std::size_t capacity;

    std::mutex mutex{};
    std::condition_variable has_work{}, has_done{};
    std::deque<std::string> chunks{};   // of whole records
    std::string taken{};                // the chunk that is being written
    Bytes unsent{};                     // of that one
    std::uint64_t added = 0, done = 0;  // bytes
    std::uint64_t lost = 0;             // records
    Clock::time_point moved_at{};
    Trouble trouble{};
    bool must_reopen = false, is_in_a_hurry = false, must_close = false;
    bool is_given_up = false, is_closed = false;
};

void LogQueue::State::work() {
    Lock lock{mutex};
    while (true) {
        has_work.wait(lock, [&] { return must_reopen || must_close || waiting() > 0; });
        if (std::exchange(must_reopen, false))
            try_to(lock, &LogSink::reopen, "; the file that was open stays in use");
        if (waiting() > 0) {
            send(lock);
        } else if (must_close) {
            break;
        }
    }
    try_to(lock, &LogSink::close, "");
    is_closed = true;
    has_done.notify_all();
}

void LogQueue::State::try_to(Lock& lock, void (LogSink::*step)(), std::string_view outcome) {
    lock.unlock();
    try {
        std::invoke(step, *sink);
        lock.lock();
    } catch (const std::exception& failure) {
        lock.lock();
        trouble.other = fmt::format("{}{}", reason_of(failure), outcome);
    }
}

void LogQueue::State::send(Lock& lock) {
    if (unsent.empty()) {
        taken = std::move(chunks.front());
        chunks.pop_front();
        unsent = taken;
    }
    const Bytes records = unsent;
    std::size_t used = 0;
    std::uint64_t failed = 0;
    std::string problem;
    lock.unlock();
    try {
        used = sink->offer(records);
    } catch (const Setback& setback) {
        used = setback.used;
        failed = setback.lost;
        problem = setback.what();
    } catch (const std::exception& failure) {
        used = records.size();
        failed = sink->give_up(records);
        problem = reason_of(failure);
    }
    lock.lock();
    if (is_given_up) return;  // these have been counted
    unsent.remove_prefix(used);
    done += used;
    lost += failed;
    if (!problem.empty()) (failed > 0 ? trouble.loss : trouble.delay) = problem;
    if (used > 0) {
        moved_at = Clock::now();
        has_done.notify_all();
    } else if (is_in_a_hurry && Clock::now() > moved_at + grace_at_the_end) {
        give_up();
    } else if (!problem.empty()) {
        has_work.wait_for(lock, before_the_next_try, [&] { return is_given_up; });
    }
}

void LogQueue::State::give_up() {
    if (waiting() > 0) trouble.loss = name + " did not take its last records in time";
    lost += sink->give_up(std::exchange(unsent, {}));
    for (const std::string& chunk : std::exchange(chunks, {})) lost += sink->give_up(chunk);
    done = added;
    is_given_up = true;
    has_done.notify_all();
}

LogQueue::LogQueue(std::shared_ptr<LogSink> sink, std::string name, std::size_t capacity,
                   const std::function<void()>& prepare)
    : state_{new State{std::move(sink), std::move(name), capacity}} {
    std::packaged_task<void()> preparation{prepare};
    const std::future<void> prepared = preparation.get_future();
    try {
        thread_ = std::thread{[state = state_, first_step = std::move(preparation)]() mutable {
            first_step();
            state->work();
        }};
    } catch (const std::system_error& error) {
        throw Error{"cannot start the thread for {}: {}", state_->name, error.code().message()};
    }
    prepared.wait();
}

LogQueue::~LogQueue() {
    if (thread_.joinable()) close(Clock::now() + grace_at_the_end);
}

void LogQueue::add(Bytes records) {
    State& state = *state_;
    {
        const std::scoped_lock lock{state.mutex};
        const bool is_idle = state.waiting() == 0;
        if (state.is_given_up || (!is_idle && state.waiting() + records.size() > state.capacity)) {
            state.lost += state.sink->give_up(records);
            if (state.trouble.loss.empty())
                state.trouble.loss = state.name + " is not taking records fast enough";
            return;
        }
        if (records.empty()) return;
        if (is_idle) state.moved_at = Clock::now();
        if (state.chunks.empty() || state.chunks.back().size() + records.size() > usual_chunk_size)
            state.chunks.emplace_back();
        state.chunks.back() += records;
        state.added += records.size();
    }
    state.has_work.notify_one();
}

void LogQueue::reopen() {
    const std::scoped_lock lock{state_->mutex};
    state_->must_reopen = true;
    state_->has_work.notify_one();
}

LogQueue::Trouble LogQueue::take_trouble() {
    State& state = *state_;
    const std::scoped_lock lock{state.mutex};
    if (state.trouble.delay.empty() && state.waiting() > 0 &&
        Clock::now() > state.moved_at + stall_worth_a_warning)
        state.trouble.delay = state.name + " has stalled";
    return std::exchange(state.trouble, {});
}

std::uint64_t LogQueue::lost() const {
    const std::scoped_lock lock{state_->mutex};
    return state_->lost;
}

std::size_t LogQueue::waiting_bytes() const {
    const std::scoped_lock lock{state_->mutex};
    return state_->waiting();
}

void LogQueue::hurry() {
    const std::scoped_lock lock{state_->mutex};
    state_->is_in_a_hurry = true;
}

void LogQueue::drain(Clock::time_point deadline) {
    State& state = *state_;
    State::Lock lock{state.mutex};
    const std::uint64_t goal = state.added;
    if (!state.has_done.wait_until(lock, deadline, [&] { return state.done >= goal; }))
        state.give_up();
}

void LogQueue::close(Clock::time_point deadline) {
    State& state = *state_;
    State::Lock lock{state.mutex};
    // One that has been given up may be stuck, and has had its time.
    if (state.is_given_up) deadline = std::min(deadline, Clock::now() + 2 * before_the_next_try);
    state.must_close = true;
    state.has_work.notify_one();
    const bool is_closed =
        state.has_done.wait_until(lock, deadline, [&] { return state.is_closed; });
    state.give_up();
    lock.unlock();
    is_closed ? thread_.join() : thread_.detach();
}

}  // namespace hornbill
