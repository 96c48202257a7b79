#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <forward_list>
#include <mutex>
#include <optional>
#include <utility>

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
        std::unique_lock lock{mutex_};
        if (value > this->value()) value_.store(value, std::memory_order_release);
        if (value < lowest_awaited_.load(std::memory_order_relaxed)) return;
        std::uint64_t lowest = UINT64_MAX;
        Bed* last = nullptr;
        for (Bed& bed : beds_) {
            if (!bed.wanted) continue;
            if (*bed.wanted > value) {
                lowest = std::min(lowest, *bed.wanted);
                continue;
            }
            bed.wanted.reset();
            if (Bed* earlier = std::exchange(last, &bed)) earlier->alarm.notify_one();
        }
        lowest_awaited_.store(lowest, std::memory_order_relaxed);
        lock.unlock();  // or the usual lone sleeper would wake only to wait for it
        if (last != nullptr) last->alarm.notify_one();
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
        const auto free = std::ranges::find(beds_, false, &Bed::is_taken);
        Bed& bed = free != beds_.end() ? *free : beds_.emplace_front();
        bed.is_taken = true;
        while (!done()) {
            bed.wanted = wanted;
            lowest_awaited_.store(std::min(wanted, lowest_awaited_.load(std::memory_order_relaxed)),
                                  std::memory_order_relaxed);
            bed.alarm.wait(lock);
        }
        bed.wanted.reset();
        bed.is_taken = false;
    }

private:
    static constexpr int spins = 2000;  // about a microsecond

    // Each sleeper has its own, so that none wakes before its time.
    struct Bed {
        bool is_taken = false;
        std::optional<std::uint64_t> wanted;
        std::condition_variable alarm;
    };

    std::atomic<std::uint64_t> value_{0};
    std::atomic<std::uint64_t> lowest_awaited_{UINT64_MAX};
    std::mutex mutex_;
    std::forward_list<Bed> beds_;
};

}  // namespace hornbill
