#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "base/interval_set.h"

namespace hornbill {

// Finds the sets that hold a value. It is a segment tree: the leaves are the stretches from each
// edge to the next, and an interval is entered at the few nodes that cover it. So sets that overlap
// take little more room than others.
template <typename T>
class IntervalIndex {
public:
    explicit IntervalIndex(std::span<const IntervalSet<T>* const> sets) {
        for (const IntervalSet<T>* set : sets)
            edges_.insert(edges_.end(), set->edges().begin(), set->edges().end());
        std::ranges::sort(edges_);
        edges_.erase(std::ranges::unique(edges_).begin(), edges_.end());
        edges_.shrink_to_fit();
        is_bounded_ =
            std::ranges::all_of(sets, [](auto* set) { return set->edges().size() % 2 == 0; });

        std::vector<std::pair<std::size_t, std::uint32_t>> entries;  // nodes with sets
        for (std::uint32_t number = 0; number < sets.size(); ++number)
            for_each_node(*sets[number], [&](std::size_t at) { entries.emplace_back(at, number); });
        starts_.resize((2 * edges_.size()) + 1);
        for (const auto& [node, number] : entries) {
            ++starts_[node];
            highest_node_ = std::min(highest_node_, node);
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        sets_.resize(entries.size());
        for (const auto& [node, number] : entries) sets_[--starts_[node]] = number;
        if (edges_.size() >= many_edges) mark_districts();
    }

    // `visit` gets each one's place among those given.
    template <typename Visit>
    void find(const T& value, Visit visit) const {
        if (!occupied_.empty() && !occupied_[district_of(value)]) return;
        if (edges_.empty() || value < edges_.front() || (is_bounded_ && !(value < edges_.back())))
            return;
        const auto after = std::ranges::upper_bound(edges_, value);
        for_each_set(leaf_at(after - 1), visit);
    }

    std::size_t entries() const { return edges_.size() + sets_.size(); }

private:
    // Most values are in no set, which a bit tells sooner than a search among many edges. Districts
    // are in the order of their values.
    static constexpr std::size_t many_edges = 16;
    static constexpr std::size_t last_district = UINT16_MAX;
    static std::size_t district_of(std::uint64_t number) {
        return std::min<std::uint64_t>(number, last_district);
    }
    static std::size_t district_of(const Address& address) {
        if (address.version == 4) return district_of(address.low >> 16U);
        return address.version < 4 ? 0 : last_district;
    }

    // The parent of node N is N / 2, and the leaves are the upper half of the numbers.
    std::size_t leaf_at(typename std::vector<T>::const_iterator edge) const {
        return edges_.size() + static_cast<std::size_t>(edge - edges_.begin());
    }

    template <typename Visit>
    void for_each_set(std::size_t leaf, Visit visit) const {
        for (std::size_t node = leaf; node >= highest_node_; node /= 2)
            for (std::size_t at = starts_[node]; at < starts_[node + 1]; ++at) visit(sets_[at]);
    }

    template <typename Visit>
    void for_each_node(const IntervalSet<T>& set, Visit visit) const {
        set.for_each_interval([&](const T& start, const T* end) {
            std::size_t from = leaf_at(std::ranges::lower_bound(edges_, start));
            std::size_t to =
                leaf_at(end != nullptr ? std::ranges::lower_bound(edges_, *end) : edges_.end());
            for (; from < to; from /= 2, to /= 2) {
                if (from % 2 == 1) visit(from++);
                if (to % 2 == 1) visit(--to);
            }
        });
    }

    void mark_districts() {
        occupied_.resize(last_district + 1);
        for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
            std::size_t node = edges_.size() + edge;
            while (node >= highest_node_ && starts_[node] == starts_[node + 1]) node /= 2;
            if (node < highest_node_) continue;
            const std::size_t last =
                edge + 1 < edges_.size() ? district_of(edges_[edge + 1]) : last_district;
            for (std::size_t district = district_of(edges_[edge]); district <= last; ++district)
                occupied_[district] = true;
        }
    }

    std::vector<bool> occupied_;
    std::vector<T> edges_;
    std::vector<std::uint32_t> starts_;  // for each node, into `sets_`
    std::vector<std::uint32_t> sets_;
    std::size_t highest_node_ = SIZE_MAX;  // those with lower numbers are empty
    bool is_bounded_;                      // no set reaches beyond the last edge
};

}  // namespace hornbill
