#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/address.h"

namespace hornbill {

constexpr std::optional<std::uint64_t> successor(std::uint64_t value) {
    if (value == UINT64_MAX) return std::nullopt;
    return value + 1;
}

constexpr std::optional<Address> successor(Address address) {
    if (++address.low == 0 && ++address.high == 0) return std::nullopt;
    return address;
}

// A set of numbers or addresses, held as the sorted values at which membership changes.
template <typename T>
class IntervalSet {
public:
    IntervalSet() = default;
    // Both ends are included.
    IntervalSet(T lowest, T highest) {
        const auto end = successor(highest);
        edges_ = end ? std::vector<T>{lowest, *end} : std::vector<T>{lowest};
    }
    static IntervalSet everything() { return ~IntervalSet{}; }

    // By halves, where a fold with `|` would take quadratic time on a long list.
    static IntervalSet union_of(std::span<const IntervalSet> sets) {
        if (sets.size() <= 1) return sets.empty() ? IntervalSet{} : sets.front();
        return union_of(sets.first(sets.size() / 2)) | union_of(sets.subspan(sets.size() / 2));
    }

    bool contains(const T& value) const {
        return (std::ranges::upper_bound(edges_, value) - edges_.begin()) % 2 == 1;
    }
    bool empty() const { return edges_.empty(); }
    bool is_everything() const { return edges_.size() == 1 && edges_[0] == T{}; }
    // An interval starts at each even position and ends before the next edge, if there is one.
    const std::vector<T>& edges() const { return edges_; }
    // `visit` gets the first value of each, and a pointer to its end. That is null if it has none.
    template <typename Visit>
    void for_each_interval(Visit visit) const {
        for (std::size_t i = 0; i < edges_.size(); i += 2)
            visit(edges_[i], i + 1 < edges_.size() ? &edges_[i + 1] : nullptr);
    }

    IntervalSet operator~() const {
        IntervalSet inverse = *this;
        if (!empty() && edges_[0] == T{}) {
            inverse.edges_.erase(inverse.edges_.begin());
        } else {
            inverse.edges_.insert(inverse.edges_.begin(), T{});
        }
        return inverse;
    }
    IntervalSet operator|(const IntervalSet& other) const { return join(other, std::logical_or{}); }
    IntervalSet operator&(const IntervalSet& other) const {
        return join(other, std::logical_and{});
    }
    IntervalSet operator^(const IntervalSet& other) const {
        return join(other, std::not_equal_to{});
    }
    bool operator==(const IntervalSet&) const = default;

private:
    // The values for which `holds(is in this, is in the other)`.
    template <typename Holds>
    IntervalSet join(const IntervalSet& other, Holds holds) const {
        const std::vector<T>& others = other.edges_;
        IntervalSet joined;
        for (std::size_t i = 0, j = 0; i < edges_.size() || j < others.size();) {
            const bool is_own = j == others.size() || (i < edges_.size() && edges_[i] <= others[j]);
            const T& edge = is_own ? edges_[i++] : others[j++];
            if (is_own && j < others.size() && others[j] == edge) ++j;
            if (holds(i % 2 == 1, j % 2 == 1) != (joined.edges_.size() % 2 == 1))
                joined.edges_.push_back(edge);
        }
        return joined;
    }

    std::vector<T> edges_;
};

using NumberSet = IntervalSet<std::uint64_t>;
using AddressSet = IntervalSet<Address>;

}  // namespace hornbill
