#pragma once

#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace hornbill {

// Calls `work(0)` to `work(count - 1)`, begun in that order, on several threads. For set-up only.
template <typename Work>
void run_in_parallel(std::size_t count, std::size_t threads, Work work) {
    std::atomic<std::size_t> next{0};
    const auto drain = [&] {
        for (std::size_t index = next++; index < count; index = next++) work(index);
    };
    std::vector<std::future<void>> others;
    // If a thread cannot be started, the others do its share.
    while (others.size() + 1 < threads)
        others.push_back(std::async(std::launch::async | std::launch::deferred, drain));
    drain();
    for (auto& other : others) other.get();
}

}  // namespace hornbill
