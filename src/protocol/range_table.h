#pragma once

#include <atomic>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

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
        // Without what only the receiver of a file needs.
        static auto fields(auto& self) {
            return std::tie(self.terms.limits, self.key, self.offset, self.file_size, self.content,
                            self.began, self.ended, self.tick, self.is_past_limit);
        }

        Entry() = default;
        Entry(const FileRange& range, Time now, const Tick& latest_tick);

        // False for the samples that a player takes of a video, which so need not wait to be added.
        bool is_likely_last() const;

        FileRange::Terms terms{};
        std::pair<std::string, std::string> key;
        std::uint64_t offset = 0, file_size = 0;
        std::string content;
        Time began, ended;
        Tick tick;
        bool is_past_limit = false;
    };
    // What a range means for its transaction.
    struct Outcome {
        static auto fields(auto& self) {
            return std::tie(self.pieces, self.is_complete, self.is_hidden, self.has_lost_a_file);
        }
        void deliver(const Entry& range, Transaction* transaction) const;

        std::vector<std::pair<std::uint64_t, std::string>> pieces;  // of its file, with offsets
        bool is_complete = false, is_hidden = false, has_lost_a_file = false;
    };

    // If it completes its file, the transaction gets that as a further one. Without a transaction,
    // such a file is lost.
    void add(const Entry& range, Transaction* transaction) {
        join(range, transaction != nullptr).deliver(range, transaction);
    }
    Outcome join(const Entry& range, bool has_transaction);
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
