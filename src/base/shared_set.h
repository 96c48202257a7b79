#pragma once

#include <memory>
#include <utility>

#include "base/interval_set.h"

namespace hornbill {

// A set for many rules to point to. One that is nearly another, as `[$SERVERS,!10.0.0.1]` is, holds
// only the values in which they differ.
template <typename T>
class SharedSet {
public:
    using Set = IntervalSet<T>;

    explicit SharedSet(Set whole) : own_{std::move(whole)} {}
    SharedSet(std::shared_ptr<const Set> base, Set difference)
        : own_{std::move(difference)}, base_{std::move(base)} {}

    bool contains(const T& value) const {
        return own_.contains(value) != (base_ && base_->contains(value));
    }
    // One with a base is neither.
    bool is_empty() const { return !base_ && own_.empty(); }
    bool is_everything() const { return !base_ && own_.is_everything(); }
    Set whole() const { return base_ ? *base_ ^ own_ : own_; }
    bool operator==(const Set& other) const { return base_ ? whole() == other : own_ == other; }

    // What it holds by itself: the whole set, unless it has a base.
    const Set& own() const { return own_; }
    bool has_base() const { return base_ != nullptr; }
    // Each of its values is in one of the parts.
    template <typename Visit>
    void for_each_part(Visit visit) const {
        visit(own_);
        if (base_) visit(*base_);
    }

private:
    Set own_;
    std::shared_ptr<const Set> base_;
};

}  // namespace hornbill
