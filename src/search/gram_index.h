#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/bytes.h"
#include "search/register_filter.h"
#include "search/vectors.h"

namespace hornbill {

// Setting these makes the two cases of a letter equal.
template <typename Word>
inline constexpr auto case_bits = static_cast<Word>(0x2020202020202020U);

// A few bytes as a number.
template <typename Word>
std::uint64_t gram_at(Bytes bytes, std::size_t at) {
    return load_word<Word>(bytes, at) | case_bits<Word>;
}
std::uint64_t gram_at(Bytes bytes, std::size_t at, std::size_t width);

// Finds the literals that are filed under a gram. Nearly all other grams are ruled out by one word
// of a Bloom filter, which is small enough to stay in the nearest cache.
class GramIndex {
public:
    struct Entry {
        Entry(std::uint64_t filed_under, Bytes text, std::size_t at, std::uint32_t index);

        // Whether the literal may have its gram at this place. Most that do not are ruled out by
        // their two ends, without a look at the literal, which is seldom in the cache.
        bool fits(Bytes bytes, std::size_t place) const {
            return offset <= place && place - offset + size <= bytes.size() &&
                   ends == ends_of(bytes.substr(place - offset, size));
        }

        std::uint64_t gram;
        std::uint32_t offset;  // of the gram in the literal
        std::uint32_t literal, size, ends;
    };

    // The places in a buffer whose grams may be filed, some at a time.
    struct Sieve {
        explicit Sieve(std::size_t from) : at{from} {}

        // Hits come as bits for 64 places. Were each stored as it is tested, the next test's loads
        // could have to wait for that store's address.
        bool has_room() const { return count + 64 <= hits.size(); }
        void add(std::size_t start, std::uint64_t places, std::size_t stride = 1) {
            for (; places != 0; places &= places - 1)
                hits[count++] =
                    start + (static_cast<std::size_t>(std::countr_zero(places)) * stride);
        }

        std::size_t at;  // where to go on
        std::size_t count = 0;
        std::array<std::size_t, 512> hits;
    };

    GramIndex() = default;
    // To be sifted, it must know how many bytes its grams have.
    explicit GramIndex(std::vector<Entry> entries, Vectors vectors = Vectors::none,
                       std::size_t width = 0);

    // Replaces the sieve's hits with the next ones.
    template <typename Word, std::size_t stride>
    void sift(Bytes bytes, Sieve& sieve) const;

    bool may_have(std::uint64_t gram) const {
        const std::uint32_t hash = hash_of(gram);
        return (~filter_.data()[hash >> shift_] & bits_of(hash)) == 0;
    }
    // Those of the gram, among a few others.
    std::span<const Entry> bucket_of(std::uint64_t gram) const {
        const std::size_t bucket = hash_of(gram) >> shift_;
        return std::span{entries_}.subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
    }

private:
    static constexpr std::uint64_t high_bits = 0x8080808080808080;
    static constexpr std::uint32_t low_factor = 0x9e3779b1, high_factor = 0x85ebca6b;
    // Where a hash has the numbers of its two bits. Its top chooses the word.
    static constexpr unsigned first_bit = 8, second_bit = 13;

    static std::uint32_t hash_of(std::uint64_t gram) {
        return (static_cast<std::uint32_t>(gram) * low_factor) +
               (static_cast<std::uint32_t>(gram >> 32U) * high_factor);
    }
    static std::uint32_t ends_of(Bytes text) {
        if (text.size() < 2) return 0;
        return static_cast<std::uint32_t>(gram_at<std::uint16_t>(text, 0) << 16U |
                                          gram_at<std::uint16_t>(text, text.size() - 2));
    }
    static std::uint32_t bits_of(std::uint32_t hash) {
        return 1U << (hash >> first_bit & 31U) | 1U << (hash >> second_bit & 31U);
    }
    // These may stop short of the end.
    template <typename Word, std::size_t stride>
    void sift_by_gathers(Bytes bytes, Sieve& sieve) const;
    template <typename Word, std::size_t stride>
    void sift_by_registers(Bytes bytes, Sieve& sieve) const;

    std::vector<std::uint32_t> filter_;  // a word for each bucket
    std::vector<std::uint32_t> starts_;
    std::vector<Entry> entries_;
    unsigned shift_ = 0;
    bool uses_gathers_ = false;
    bool is_ascii_ = true;                          // no gram has a byte over 127
    std::unique_ptr<RegisterFilter> in_registers_;  // null unless it is quicker
};

}  // namespace hornbill
