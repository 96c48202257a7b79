#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace hornbill {

// A number that one thread raises and others wait for, with a short spin and then asleep.
class alignas(64) Milestone {
public:
    std::uint64_t value() const { return value_.load(std::memory_order_acquire); }

    // A store and a load, cheap enough for every packet. A waiter that is just falling asleep may
    // be missed until the next call, so the owner calls `reach` before it waits for anything.
    void pass(std::uint64_t value) {
        value_.store(value, std::memory_order_release);
        if (value >= lowest_awaited_.load(std::memory_order_relaxed)) [[unlikely]]
            reach(value);
    }

    // Several threads may call this. The number never falls.
    void reach(std::uint64_t value) {
        {
            const std::scoped_lock lock{mutex_};
            if (value > this->value()) value_.store(value, std::memory_order_release);
            if (value < lowest_awaited_.load(std::memory_order_relaxed)) return;
            lowest_awaited_.store(UINT64_MAX, std::memory_order_relaxed);
        }
        reached_.notify_all();
    }

    void wait_for(std::uint64_t wanted) {
        wait_until(wanted, [&] { return value() >= wanted; });
    }

    // `done` is tried again whenever the owner reports `wanted` or more.
    template <typename Done>
    void wait_until(std::uint64_t wanted, Done done) {
        for (int spin = 0; spin < spins; ++spin)
            if (done()) return;
        std::unique_lock lock{mutex_};
        while (!done()) {
            lowest_awaited_.store(std::min(wanted, lowest_awaited_.load(std::memory_order_relaxed)),
                                  std::memory_order_relaxed);
            reached_.wait(lock);
        }
    }

private:
    static constexpr int spins = 2000;  // about a microsecond

    std::atomic<std::uint64_t> value_{0};
    std::atomic<std::uint64_t> lowest_awaited_{UINT64_MAX};
    std::mutex mutex_;
    std::condition_variable reached_;
};

}  // namespace hornbill
