#include "search/anchor_table.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace hornbill {

bool AnchorTable::suits(const Literal& literal) {
    constexpr std::size_t most_places = 8;
    constexpr std::size_t farthest = 96;
    return literal.earliest_start <= farthest &&
           literal.latest_end < literal.earliest_start + literal.text.size() + most_places;
}

std::uint64_t AnchorTable::key_of(Bytes bytes, std::size_t at, std::size_t width,
                                  std::uint64_t place) {
    if (width == 4) return key_of<std::uint32_t>(bytes, at, place);
    return width == 2 ? key_of<std::uint16_t>(bytes, at, place)
                      : key_of<std::uint8_t>(bytes, at, place);
}

AnchorTable::AnchorTable(std::span<const Literal> literals,
                         std::span<const std::uint32_t> members) {
    // Short literals have the least choice, so they bring the places that longer ones can share.
    std::vector<std::uint32_t> order{members.begin(), members.end()};
    std::ranges::stable_sort(order, {},
                             [&](std::uint32_t index) { return literals[index].text.size(); });
    std::vector<GramIndex::Entry> entries;
    std::unordered_map<std::uint64_t, std::size_t> uses;
    for (const std::uint32_t index : order) {
        const Literal& literal = literals[index];
        const Bytes text = literal.text;
        const std::size_t width = std::bit_floor(std::min<std::size_t>(text.size(), 4));
        std::vector<std::uint32_t>& places = places_[width / 2];
        for (std::size_t start = literal.earliest_start; start + text.size() <= literal.latest_end;
             ++start) {
            // A new place, and a zero byte, which traffic is full of, each count as a few literals.
            const auto cost = [&](std::size_t at) {
                return uses[key_of(text, at, width, start + at)] +
                       (std::ranges::binary_search(places, start + at) ? 0U : 6U) +
                       static_cast<std::size_t>(std::ranges::count(text.substr(at, width), '\0'));
            };
            std::size_t best = 0;
            for (std::size_t at = 1; at + width <= std::min<std::size_t>(text.size(), 20); ++at)
                if (cost(at) < cost(best)) best = at;
            const auto place = static_cast<std::uint32_t>(start + best);
            if (!std::ranges::binary_search(places, place))
                places.insert(std::ranges::lower_bound(places, place), place);
            entries.emplace_back(key_of(text, best, width, place), text, best, index);
            ++uses[entries.back().gram];
            if (const char upper = to_upper(text[0]);
                width == 1 && literal.nocase && upper != text[0])
                entries.emplace_back(key_of({&upper, 1}, 0, 1, place), text, 0, index);
        }
    }
    index_ = GramIndex{std::move(entries)};
}

}  // namespace hornbill
