#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

#include "base/trace.h"

namespace hornbill {

// Busy is the time on a CPU. Waiting is the rest: for a batch, the gate, the disk or a free CPU.
struct ThreadUsage {
    double busy_share() const {
        const std::chrono::duration<double> all = busy + waiting;
        return all.count() > 0 ? busy / all : 0;
    }

    std::uint64_t packets = 0;
    std::chrono::nanoseconds busy{}, waiting{};
};

// One thread records its usage here after each batch, and any other may read it.
class alignas(64) ThreadMeter {
public:
    void start() {
        started_ = std::chrono::steady_clock::now();
        busy_before_ = thread_cpu_time();
    }

    // The time since the last record.
    void record(std::size_t packets) { record_for(*this, packets); }
    // The same, where this thread has done the work of another.
    void record_for(ThreadMeter& other, std::size_t packets) {
        const std::chrono::nanoseconds before = std::exchange(busy_before_, thread_cpu_time());
        const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - started_;
        other.packets_.fetch_add(packets, std::memory_order_relaxed);
        other.busy_.fetch_add((busy_before_ - before).count(), std::memory_order_relaxed);
        other.elapsed_.store(elapsed, std::memory_order_relaxed);
    }

    ThreadUsage usage() const {
        const std::chrono::nanoseconds busy{busy_};
        return {packets_, busy, std::max(elapsed_.load(), busy) - busy};
    }

private:
    std::chrono::steady_clock::time_point started_;
    std::chrono::nanoseconds busy_before_{};
    std::atomic<std::uint64_t> packets_{0};
    std::atomic<std::chrono::nanoseconds::rep> busy_{0};
    std::atomic<std::chrono::nanoseconds> elapsed_{};
};

}  // namespace hornbill
