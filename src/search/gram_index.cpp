#include "search/gram_index.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace hornbill {

std::uint64_t gram_at(Bytes bytes, std::size_t at, std::size_t width) {
    if (width == 8) return gram_at<std::uint64_t>(bytes, at);
    if (width == 4) return gram_at<std::uint32_t>(bytes, at);
    return width == 2 ? gram_at<std::uint16_t>(bytes, at) : gram_at<std::uint8_t>(bytes, at);
}

GramIndex::Entry::Entry(std::uint64_t filed_under, Bytes text, std::size_t at, std::uint32_t index)
    : gram{filed_under},
      offset{static_cast<std::uint32_t>(at)},
      literal{index},
      size{static_cast<std::uint32_t>(text.size())},
      ends{ends_of(text)} {}

GramIndex::GramIndex(std::vector<Entry> entries, Vectors vectors, std::size_t width)
    : entries_{std::move(entries)}, uses_gathers_{vectors >= Vectors::avx2} {
    if (vectors == Vectors::avx512 && entries_.size() <= RegisterFilter::capacity)
        in_registers_ = std::make_unique<RegisterFilter>();
    // With a word or two for each gram, about one other gram in 200 passes.
    const auto words_log2 =
        std::clamp(static_cast<unsigned>(std::bit_width(entries_.size())), 9U, 22U);
    shift_ = 32 - words_log2;
    filter_.resize(std::size_t{1} << words_log2);
    starts_.resize(filter_.size() + 1);
    for (const Entry& entry : entries_) {
        const std::uint32_t hash = hash_of(entry.gram);
        filter_[hash >> shift_] |= bits_of(hash);
        ++starts_[(hash >> shift_) + 1];
        is_ascii_ = is_ascii_ && (entry.gram & high_bits) == 0;
        if (in_registers_) in_registers_->add(entry.gram, width);
    }
    std::ranges::sort(entries_, {}, [](const Entry& entry) { return hash_of(entry.gram); });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

}  // namespace hornbill
