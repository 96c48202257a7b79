#include "detect/gram_table.h"

#include <algorithm>
#include <bit>

#include "base/hash.h"

namespace hornbill {
namespace {

// A gram that few literals have, such as no ".com" or "http", is likely to be rare in traffic.
class GramCensus {
public:
    GramCensus(std::span<const Literal> literals, std::span<const std::uint32_t> members,
               std::size_t width)
        : counts_(std::bit_ceil(128 * members.size())), width_{width} {
        for (const std::uint32_t index : members)
            for (std::size_t at = 0; at + width <= literals[index].text.size(); ++at)
                if (std::uint16_t& count = counts_[slot(literals[index].text, at)];
                    count < UINT16_MAX)
                    ++count;
    }

    // Of every `stride`th place from `first`.
    std::size_t rarest(Bytes text, std::size_t first, std::size_t stride) const {
        std::size_t best = first;
        for (std::size_t at = first; at + width_ <= text.size(); at += stride)
            if (commonness(text, at) < commonness(text, best)) best = at;
        return best;
    }

private:
    std::size_t slot(Bytes text, std::size_t at) const {
        return mix(gram_at(text, at, width_), 0) & (counts_.size() - 1);
    }
    // Traffic is full of zeros and spaces, which are alike in a gram, and has more letters than
    // other bytes.
    std::size_t commonness(Bytes text, std::size_t at) const {
        std::size_t score = std::size_t{4} * counts_[slot(text, at)];
        for (const char byte : text.substr(at, width_))
            score += byte == '\0' || byte == ' ' ? 2U : is_letter(byte) ? 1U : 0U;
        return score;
    }

    std::vector<std::uint16_t> counts_;
    std::size_t width_;
};

}  // namespace

std::size_t GramTable::width_for(const Literal& literal, bool long_buffers) {
    if (long_buffers && literal.text.size() >= 8 + GramIndex::stride_for(8) - 1) return 8;
    return std::bit_floor(std::min<std::size_t>(literal.text.size(), 4));
}

GramTable::GramTable(std::span<const Literal> literals, std::span<const std::uint32_t> members,
                     std::size_t width, bool vectorised)
    : width_{width} {
    const GramCensus census{literals, members, width};
    std::vector<GramIndex::Entry> entries;
    for (const std::uint32_t index : members) {
        const Literal& literal = literals[index];
        for (std::size_t phase = 0; phase < GramIndex::stride_for(width); ++phase) {
            const std::size_t at = census.rarest(literal.text, phase, GramIndex::stride_for(width));
            entries.push_back(
                {gram_at(literal.text, at, width), static_cast<std::uint32_t>(at), index});
            const std::size_t tail = literal.text.size() - at - width;
            latest_end_ =
                std::max(latest_end_, literal.latest_end - std::min(literal.latest_end, tail));
            reach_from_end_ =
                std::max(reach_from_end_, literal.at_end ? tail + width : Literal::anywhere);
        }
    }
    index_ = GramIndex{std::move(entries), vectorised};
}

}  // namespace hornbill
