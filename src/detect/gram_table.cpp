#include "detect/gram_table.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace hornbill {

std::size_t GramTable::width_for(const Literal& literal, bool long_buffers) {
    if (long_buffers && literal.text.size() >= 8 + stride_for(8) - 1) return 8;
    return std::bit_floor(std::min<std::size_t>(literal.text.size(), 4));
}

std::uint64_t GramTable::gram_at(Bytes bytes, std::size_t at) const {
    if (width_ == 8) return gram_at<std::uint64_t>(bytes, at);
    if (width_ == 4) return gram_at<std::uint32_t>(bytes, at);
    return width_ == 2 ? gram_at<std::uint16_t>(bytes, at) : gram_at<std::uint8_t>(bytes, at);
}

GramTable::GramTable(std::span<const Literal> literals, std::span<const std::uint32_t> members,
                     std::size_t width)
    : width_{width} {
    const std::size_t stride = stride_for(width);
    // Four words for each gram keep all but a hundredth of the bits clear.
    const auto buckets_log2 = static_cast<unsigned>(std::bit_width(members.size() * stride)) + 2;
    shift_ = 64 - bits_per_bucket_log2 - buckets_log2;
    bitmap_.resize(std::size_t{1} << buckets_log2);
    bucket_starts_.resize(bitmap_.size() + 1);

    // A gram that few literals have, such as no ".com" or "http", is likely to be rare in traffic.
    std::vector<std::uint16_t> uses(bitmap_.size() << bits_per_bucket_log2);
    for (const std::uint32_t index : members) {
        const Bytes text = literals[index].text;
        for (std::size_t at = 0; at + width_ <= text.size(); ++at) {
            std::uint16_t& count = uses[hash(gram_at(text, at))];
            if (count < UINT16_MAX) ++count;
        }
    }
    for (const std::uint32_t index : members) {
        const Literal& literal = literals[index];
        for (std::size_t phase = 0; phase < stride; ++phase) {
            std::size_t best = phase;
            for (std::size_t at = phase; at + width_ <= literal.text.size(); at += stride)
                if (uses[hash(gram_at(literal.text, at))] < uses[hash(gram_at(literal.text, best))])
                    best = at;
            const std::uint64_t gram = gram_at(literal.text, best);
            entries_.push_back({gram, static_cast<std::uint32_t>(best), index});
            bitmap_[hash(gram) >> bits_per_bucket_log2] |= 1U << (hash(gram) & 31U);
            ++bucket_starts_[(hash(gram) >> bits_per_bucket_log2) + 1];
            const std::size_t tail = literal.text.size() - best - width_;
            latest_end_ =
                std::max(latest_end_, literal.latest_end - std::min(literal.latest_end, tail));
            reach_from_end_ =
                std::max(reach_from_end_, literal.at_end ? tail + width_ : Literal::anywhere);
        }
    }
    std::ranges::sort(entries_, {}, [&](const Entry& entry) { return hash(entry.gram); });
    std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
}

}  // namespace hornbill
