#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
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
    IntervalSet(T lowest, T highest) : edges_{lowest} {
        if (const auto end = successor(highest)) edges_.push_back(*end);
    }
    static IntervalSet everything() { return ~IntervalSet{}; }

    // One sort, where a fold with `|` would take quadratic time on a long list.
    static IntervalSet union_of(const std::vector<IntervalSet>& sets) {
        std::vector<std::pair<T, bool>> marks;  // the value, and whether an interval ends there
        for (const IntervalSet& set : sets)
            for (std::size_t i = 0; i < set.edges_.size(); ++i)
                marks.emplace_back(set.edges_[i], i % 2 == 1);
        std::ranges::sort(marks);
        IntervalSet all;
        std::size_t open = 0;
        for (const auto& [value, ends] : marks)
            if (ends ? --open == 0 : open++ == 0) all.edges_.push_back(value);
        return all;
    }

    bool contains(const T& value) const {
        return (std::ranges::upper_bound(edges_, value) - edges_.begin()) % 2 == 1;
    }
    bool empty() const { return edges_.empty(); }
    bool is_everything() const { return edges_.size() == 1 && edges_[0] == T{}; }
    // An interval starts at each even position and ends before the next edge, if there is one.
    const std::vector<T>& edges() const { return edges_; }

    IntervalSet operator~() const {
        IntervalSet inverse = *this;
        if (!empty() && edges_[0] == T{}) {
            inverse.edges_.erase(inverse.edges_.begin());
        } else {
            inverse.edges_.insert(inverse.edges_.begin(), T{});
        }
        return inverse;
    }
    IntervalSet operator|(const IntervalSet& other) const { return union_of({*this, other}); }
    IntervalSet operator&(const IntervalSet& other) const { return ~(~*this | ~other); }
    bool operator==(const IntervalSet&) const = default;

private:
    std::vector<T> edges_;
};

using NumberSet = IntervalSet<std::uint64_t>;
using AddressSet = IntervalSet<Address>;

}  // namespace hornbill
