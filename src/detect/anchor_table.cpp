#include "detect/anchor_table.h"

#include <algorithm>
#include <bit>

namespace hornbill {

bool AnchorTable::suits(const Literal& literal) {
    constexpr std::size_t most_places = 8;
    constexpr std::size_t farthest = 96;
    return literal.earliest_start <= farthest &&
           literal.latest_end < literal.earliest_start + literal.text.size() + most_places;
}

AnchorTable::AnchorTable(std::span<const Literal> literals,
                         std::span<const std::uint32_t> members) {
    // Short literals have the least choice, so they make the columns that longer ones can share.
    std::vector<std::uint32_t> order{members.begin(), members.end()};
    std::ranges::stable_sort(order, {},
                             [&](std::uint32_t index) { return literals[index].text.size(); });
    for (const std::uint32_t index : order) {
        const Literal& literal = literals[index];
        for (std::size_t start = literal.earliest_start;
             start + literal.text.size() <= literal.latest_end; ++start)
            add(literal, index, start);
    }
}

// The emptiest bucket. A new column, and a zero byte, which traffic is full of, each count as a few
// entries.
std::size_t AnchorTable::best_place(const Literal& literal, std::size_t start) const {
    const auto cost = [&](std::size_t place) {
        const std::uint8_t byte = octet(literal.text[place - start]);
        const auto column = std::ranges::find(columns_, place, &Column::place);
        return (column == columns_.end() ? 12 : buckets_[column->first_bucket + byte].size()) +
               (byte == 0 ? 4 : 0);
    };
    std::size_t best = start;
    for (std::size_t place = start + 1;
         place < start + std::min<std::size_t>(literal.text.size(), 16); ++place)
        if (cost(place) < cost(best)) best = place;
    return best;
}

void AnchorTable::add(const Literal& literal, std::uint32_t index, std::size_t start) {
    std::array<char, 8> head{};
    std::array<char, 8> mask{};
    for (std::size_t i = 0; i < std::min(head.size(), literal.text.size()); ++i) {
        mask[i] = static_cast<char>(literal.nocase ? ~' ' : ~0);
        head[i] = static_cast<char>(literal.text[i] & mask[i]);
    }
    const std::size_t place = best_place(literal, start);
    auto column = std::ranges::lower_bound(columns_, place, {}, &Column::place);
    if (column == columns_.end() || column->place != place) {
        column = columns_.insert(
            column,
            {static_cast<std::uint32_t>(place), static_cast<std::uint32_t>(buckets_.size()), {}});
        buckets_.resize(buckets_.size() + column->filed.size());
    }
    const auto file_under = [&](char byte) {
        column->filed[octet(byte)] = true;
        buckets_[column->first_bucket + octet(byte)].push_back(
            {std::bit_cast<std::uint64_t>(head), std::bit_cast<std::uint64_t>(mask),
             static_cast<std::uint32_t>(start), index});
    };
    const char byte = literal.text[place - start];
    file_under(byte);
    if (literal.nocase && is_lower(byte)) file_under(to_upper(byte));
}

}  // namespace hornbill
