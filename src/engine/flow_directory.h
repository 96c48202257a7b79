#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "base/hash.h"
#include "base/prefetch.h"
#include "base/time.h"

namespace hornbill {

// Which worker owns each flow: the first to see it. So where the kernel keeps a flow on one socket,
// its packets stay with their reader, and a lookup reads one cache line and writes nothing.
//
// An entry lasts until its flow must have timed out. A flow that finds no room shares the owner of
// another, so a full directory costs hand-overs and never splits a flow. For any thread.
class FlowDirectory {
public:
    FlowDirectory(std::size_t capacity, Seconds longest_timeout);

    static std::uint64_t key_of(std::uint32_t flow_hash, std::uint16_t flow_space) {
        return mix(flow_hash, flow_space);
    }
    void prefetch_entry(std::uint64_t key) const { prefetch(&buckets_[bucket_of(key)], 1); }
    // `now` is by a steady clock.
    std::size_t owner_of(std::uint64_t key, std::size_t reader, Seconds now);

private:
    struct Entry {
        std::uint32_t tag : 15;       // 0 if it has never been used
        std::uint32_t is_shared : 1;  // with all flows that start their search here in vain
        std::uint32_t owner : 10;
        std::uint32_t period : 6;  // of its latest packet
    };
    static constexpr std::size_t bucket_size = 16;
    struct alignas(64) Bucket {
        std::array<std::atomic<Entry>, bucket_size> entries{};
    };

    std::size_t bucket_of(std::uint64_t key) const { return (key >> 32U) * buckets_.size() >> 32U; }

    std::vector<Bucket> buckets_;
    Seconds period_;
};

}  // namespace hornbill
