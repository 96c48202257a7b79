#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.h"

namespace hornbill {

// A few bytes as a number. Setting the bit 0x20 of each makes the two cases of a letter equal.
template <typename Word>
std::uint64_t gram_at(Bytes bytes, std::size_t at) {
    return load_word<Word>(bytes, at) | static_cast<Word>(0x2020202020202020U);
}
std::uint64_t gram_at(Bytes bytes, std::size_t at, std::size_t width);

// Finds the literals that are filed under a gram. Nearly all other grams are ruled out by one word
// of a Bloom filter, which is small enough to stay in the nearest cache.
class GramIndex {
public:
    struct Entry {
        std::uint64_t gram;
        std::uint32_t offset;  // of the gram in the literal
        std::uint32_t literal;
    };

    GramIndex() = default;
    explicit GramIndex(std::vector<Entry> entries);

    bool may_have(std::uint64_t gram) const {
        const std::uint64_t hash = hash_of(gram);
        const std::uint64_t word = filter_.data()[hash >> shift_];
        return (word >> first_bit(hash) & word >> second_bit(hash) & 1U) != 0;
    }
    // Those of the gram, among a few others.
    std::span<const Entry> bucket_of(std::uint64_t gram) const {
        const std::size_t bucket = hash_of(gram) >> shift_;
        return std::span{entries_}.subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
    }

private:
    static std::uint64_t hash_of(std::uint64_t gram) { return gram * 0x9e3779b97f4a7c15U; }
    static std::uint64_t first_bit(std::uint64_t hash) { return hash >> 34U & 63U; }
    static std::uint64_t second_bit(std::uint64_t hash) { return hash >> 40U & 63U; }

    std::vector<std::uint64_t> filter_;  // a word for each bucket
    std::vector<std::uint32_t> starts_;
    std::vector<Entry> entries_;
    unsigned shift_ = 0;
};

}  // namespace hornbill
