#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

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

    void record(std::size_t packets) {
        const std::chrono::nanoseconds busy = thread_cpu_time() - busy_before_;
        const std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - started_;
        packets_.fetch_add(packets, std::memory_order_relaxed);
        busy_.store(busy, std::memory_order_relaxed);
        waiting_.store(elapsed > busy ? elapsed - busy : std::chrono::nanoseconds{},
                       std::memory_order_relaxed);
    }

    ThreadUsage usage() const { return {packets_, busy_, waiting_}; }

private:
    std::chrono::steady_clock::time_point started_;
    std::chrono::nanoseconds busy_before_{};
    std::atomic<std::uint64_t> packets_{0};
    std::atomic<std::chrono::nanoseconds> busy_{}, waiting_{};
};

}  // namespace hornbill
