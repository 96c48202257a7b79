#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace hornbill {

// A limit on the bytes that all threads together hold for one purpose. For any thread.
class alignas(64) Cap {
public:
    Cap(std::string_view name, std::string_view setting, std::uint64_t limit, std::size_t holders)
        : name_{name}, setting_{setting}, holders_{holders}, limit_{limit} {}

    // As Suricata's `memcap-list` has it, and as the configuration does.
    std::string_view name() const { return name_; }
    std::string_view setting() const { return setting_; }

    std::uint64_t limit() const { return limit_.load(std::memory_order_relaxed); }
    // Holders notice it with their next batch. Below the present use, it is as any full cap.
    void set_limit(std::uint64_t limit) { limit_.store(limit, std::memory_order_relaxed); }
    // Busy holders book in units, so these two may be short by up to a sixteenth of the limit.
    std::uint64_t use() const { return use_.load(std::memory_order_relaxed); }
    std::uint64_t peak() const { return peak_.load(std::memory_order_relaxed); }

    // The rest is for the holders.

    std::size_t holders() const { return holders_; }
    void rebook(std::uint64_t before, std::uint64_t now) {
        note_peak(use_.fetch_add(now - before, std::memory_order_relaxed) + (now - before));
    }
    void note_peak(std::uint64_t total) {
        for (std::uint64_t known = peak(); known < total;)
            if (peak_.compare_exchange_weak(known, total, std::memory_order_relaxed)) return;
    }

private:
    std::string_view name_, setting_;
    std::size_t holders_;
    std::atomic<std::uint64_t> limit_, use_{0}, peak_{0};
};

}  // namespace hornbill
