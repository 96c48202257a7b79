#pragma once

#include <atomic>
#include <map>
#include <string>
#include <utility>

#include "base/lru_map.h"
#include "flow/capture_clock.h"
#include "protocol/file_range.h"
#include "protocol/transaction.h"

namespace hornbill {

// Joins ranges into files. When room is short, the files that have waited longest lose their bytes.
// Most are never completed anyway, as when a video is sampled, so that is a loss only for one whose
// other ranges do come.
class RangeTable {
public:
    // A range that has ended, in memory of its own.
    struct Entry {
        Entry(const FileRange& range, Time now, const Tick& latest_tick);

        // False for the samples that a player takes of a video, which so need not wait to be added.
        bool is_likely_last() const;

        FileRange::Terms terms;
        std::pair<std::string, std::string> key;
        std::uint64_t offset, file_size;
        std::string content;
        Time began, ended;
        Tick tick;
        bool is_past_limit;
    };

    // If it completes its file, the transaction gets that as a further one. Without a transaction,
    // such a file is lost.
    void add(const Entry& range, Transaction* transaction);
    // For any thread.
    std::size_t memory_held() const { return memory_held_.load(std::memory_order_relaxed); }
    std::uint64_t lost_files() const { return lost_files_; }

private:
    using Key = std::pair<std::string, std::string>;

    struct Piece {
        std::uint64_t end = 0;
        std::string bytes;
    };
    struct Whole {
        std::map<std::uint64_t, Piece> pieces;  // by offset; they may overlap
        std::uint64_t size = 0;
        std::uint64_t front = 0;  // where the first hole is
        std::size_t held = 0;     // bytes of the pieces
        Time awaited_until{};
        Seconds kept_until{};  // by the clock
        bool has_lost_bytes = false, is_hidden = false;

        void add(std::uint64_t offset, Bytes bytes);
        void write_to(File& file) const;
    };
    using Wholes = LruMap<Key, Whole>;

    static std::size_t overhead_of(const Key& key, const Whole& whole);
    void put(const Key& key, Whole whole);
    std::optional<Whole> take(const Key& key);
    Whole take_oldest(Wholes& wholes);
    void strip_oldest();

    Wholes intact_{*std::pmr::new_delete_resource(), SIZE_MAX};
    Wholes stripped_{*std::pmr::new_delete_resource(), SIZE_MAX};
    std::size_t held_ = 0, overhead_ = 0;
    std::atomic<std::size_t> memory_held_ = 0, lost_files_ = 0;
};

}  // namespace hornbill
