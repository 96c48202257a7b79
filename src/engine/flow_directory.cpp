#include "engine/flow_directory.h"

#include <algorithm>

#include "threads/threading.h"

namespace hornbill {
namespace {

constexpr std::uint32_t periods_of_a_timeout = 4;

// Periods wrap, so now and then a dead entry looks alive, which only takes room. Another reader's
// clock may be a period ahead.
constexpr int periods_between(std::uint32_t then, std::uint32_t now) {
    return static_cast<int>((now + 1 - then) % 64) - 1;
}

}  // namespace

FlowDirectory::FlowDirectory(std::size_t capacity, Seconds longest_timeout)
    : buckets_(std::max<std::size_t>(capacity / bucket_size, 1)),
      period_{longest_timeout / periods_of_a_timeout + Seconds{2}} {
    static_assert(most_workers <= 1U << 10U && std::atomic<Entry>::is_always_lock_free);
}

std::size_t FlowDirectory::owner_of(std::uint64_t key, std::size_t reader, Seconds now) {
    auto& entries = buckets_[bucket_of(key)].entries;
    const auto period = static_cast<std::uint32_t>(now / period_);
    const Entry own{.tag = std::max(static_cast<std::uint32_t>(key >> 4U) & 0x7fffU, 1U) & 0x7fffU,
                    .is_shared = 0,
                    .owner = static_cast<std::uint32_t>(reader) & 0x3ffU,
                    .period = period & 0x3fU};
    const auto is_vacant = [&](Entry entry) {
        return entry.tag == 0 || periods_between(entry.period, period) > int{periods_of_a_timeout};
    };
    // Readers that race for one flow choose the same place, and the loser looks again.
    for (const std::size_t home = key % bucket_size;;) {
        std::size_t place = home;
        Entry found = entries[home].load(std::memory_order_relaxed);
        for (std::size_t step = 1; step < bucket_size && found.tag != own.tag; ++step) {
            const std::size_t next = (home + step) % bucket_size;
            const Entry entry = entries[next].load(std::memory_order_relaxed);
            if (entry.tag == own.tag ||
                (is_vacant(entry) && !is_vacant(found) && found.is_shared == 0)) {
                place = next;
                found = entry;
            }
            if (entry.tag == 0) break;
        }
        Entry wanted = found;
        if (found.tag != own.tag && is_vacant(found)) {
            wanted = own;
        } else if (found.tag != own.tag && found.is_shared == 0) {
            wanted.is_shared = 1;
        } else if (periods_between(found.period, period) <= 0) {
            return found.owner;
        }
        wanted.period = own.period;
        if (entries[place].compare_exchange_strong(found, wanted, std::memory_order_relaxed))
            return wanted.owner;
    }
}

}  // namespace hornbill
