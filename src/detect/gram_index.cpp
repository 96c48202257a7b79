#include "detect/gram_index.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace hornbill {

std::uint64_t gram_at(Bytes bytes, std::size_t at, std::size_t width) {
    if (width == 8) return gram_at<std::uint64_t>(bytes, at);
    if (width == 4) return gram_at<std::uint32_t>(bytes, at);
    return width == 2 ? gram_at<std::uint16_t>(bytes, at) : gram_at<std::uint8_t>(bytes, at);
}

GramIndex::GramIndex(std::vector<Entry> entries) : entries_{std::move(entries)} {
    // With one or two grams for a word, about one other gram in 300 passes. The index of the word
    // must not reach down to the bits of the hash that choose within it.
    const auto words_log2 =
        std::clamp(static_cast<unsigned>(std::bit_width(entries_.size() / 2)), 7U, 18U);
    shift_ = 64 - words_log2;
    filter_.resize(std::size_t{1} << words_log2);
    starts_.resize(filter_.size() + 1);
    for (const Entry& entry : entries_) {
        const std::uint64_t hash = hash_of(entry.gram);
        filter_[hash >> shift_] |= std::uint64_t{1} << first_bit(hash) | std::uint64_t{1}
                                                                             << second_bit(hash);
        ++starts_[(hash >> shift_) + 1];
    }
    std::ranges::sort(entries_, {}, [](const Entry& entry) { return hash_of(entry.gram); });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

}  // namespace hornbill
